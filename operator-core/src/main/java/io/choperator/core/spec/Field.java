package io.choperator.core.spec;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The schema of a field of a resource. {@link FieldReader} reads manifests with it, and a test holds the CRDs to it.
 *
 * @param children the fields of an object
 * @param choices the words that a CHOICE allows
 * @param repeated the field is a list of what the rest describes
 * @param ignoredBecause why the field has no effect; empty if it has one
 * @param expected the unchecked children of an OPEN object; if it lists any, others get a warning
 */
public record Field(
        Type type,
        Map<String, Field> children,
        List<String> choices,
        int min,
        int max,
        boolean repeated,
        String ignoredBecause,
        List<String> expected) {

    public enum Type {
        TEXT,
        /** A boolean, or a word such as {@code "yes"}. */
        FLAG,
        INTEGER,
        CHOICE,
        /** Has only its listed children. */
        OBJECT,
        /** Passed on whole; only its listed children are checked. */
        OPEN,
        /** A map of text, such as labels. */
        TEXT_MAP
    }

    public static final Field TEXT = of(Type.TEXT);
    public static final Field FLAG = of(Type.FLAG);
    public static final Field OBJECT = of(Type.OBJECT);
    public static final Field OPEN = of(Type.OPEN);
    public static final Field TEXT_MAP = of(Type.TEXT_MAP);
    public static final Field COUNT = integer(0, Integer.MAX_VALUE);
    public static final Field PORT = integer(0, 65_535);

    private static Field of(Type type) {
        return new Field(type, Map.of(), List.of(), 0, 0, false, "", List.of());
    }

    public static Field integer(int min, int max) {
        return new Field(Type.INTEGER, Map.of(), List.of(), min, max, false, "", List.of());
    }

    public static Field choice(String... words) {
        return new Field(Type.CHOICE, Map.of(), List.of(words), 0, 0, false, "", List.of());
    }

    /** This object with more children of one shape. The names are separated by spaces. */
    public Field with(String names, Field child) {
        Map<String, Field> more = new LinkedHashMap<>(children);
        for (String name : names.split(" ")) {
            more.put(name, child);
        }
        return new Field(
                type, Collections.unmodifiableMap(more), choices, min, max, repeated, ignoredBecause, expected);
    }

    /** The names are separated by spaces. */
    public Field expecting(String names) {
        return new Field(type, children, choices, min, max, repeated, ignoredBecause, List.of(names.split(" ")));
    }

    public Field list() {
        return new Field(type, children, choices, min, max, true, ignoredBecause, expected);
    }

    public Field ignored(String because) {
        return new Field(type, children, choices, min, max, repeated, because, expected);
    }
}
