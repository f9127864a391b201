package io.choperator.core.spec;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The value of one key of {@code settings}, {@code users}, {@code profiles}, {@code quotas} or {@code files}.
 *
 * @param path the field that declares it
 * @param values one for a scalar, several for a list, none for a value from a Secret
 */
public record Setting(
        String path, List<String> values, @Nullable SecretRef secret) {
    public static Setting of(String path, String value) {
        return new Setting(path, List.of(value), null);
    }

    /** The value as one text; the items of a list are on separate lines. */
    public String text() {
        return values.size() == 1 ? values.get(0) : String.join("\n", values);
    }

    /** Whether it asks for the element to be taken out of the server's config. */
    public boolean removal() {
        return values.equals(List.of("_removed_")) || values.equals(List.of("_remove_"));
    }

    @Override
    public String toString() {
        return path;
    }
}
