package io.choperator.core.render;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The server version that an image's tag states. A tag that states none counts as the newest. */
public record ImageVersion(List<Integer> parts, boolean known) implements Comparable<ImageVersion> {
    private static final Pattern DOTTED = Pattern.compile("\\d{1,9}(\\.\\d{1,9}){1,3}|^\\d{2}(?=$|-)");
    private static final Pattern TERM = Pattern.compile("(>=|<=|!=|[<>=~^])?\\s*v?(\\d{1,9}(?:\\.\\d{1,9}){0,3})");
    private static final List<Integer> NEWEST = List.of(99, 99, 99);

    public static ImageVersion of(String image) {
        String name = image.substring(image.lastIndexOf('/') + 1).split("@", -1)[0];
        String tag = name.contains(":") ? name.substring(name.indexOf(':') + 1) : image.contains("@") ? "" : "latest";
        Matcher number = DOTTED.matcher(tag);
        return number.find()
                ? new ImageVersion(numbers(number.group()), true)
                : new ImageVersion(NEWEST, tag.startsWith("latest"));
    }

    /** Whether it meets a constraint such as {@code *}, {@code 21.*} or {@code >= 23.3, < 25 || 26.1}. */
    public boolean meets(String constraint) {
        for (String alternative : constraint.split("\\|\\|")) {
            boolean all =
                    TERM.matcher(alternative).results().allMatch(term -> holds(term.group(1), numbers(term.group(2))));
            if (all) {
                return true;
            }
        }
        return false;
    }

    private boolean holds(@Nullable String operator, List<Integer> bound) {
        int order = compare(bound, bound.size());
        return switch (Objects.requireNonNullElse(operator, "=")) {
            case ">=" -> order >= 0;
            case "<=" -> order <= 0;
            case ">" -> order > 0;
            case "<" -> order < 0;
            case "!=" -> order != 0;
            case "~" -> order >= 0 && compare(bound, Math.min(2, bound.size())) == 0;
            case "^" -> order >= 0 && compare(bound, 1) == 0;
            default -> order == 0;
        };
    }

    @Override
    public int compareTo(ImageVersion other) {
        int order = compare(other.parts, 4);
        return order != 0 ? order : Boolean.compare(known, other.known);
    }

    private int compare(List<Integer> other, int length) {
        for (int i = 0; i < length; i++) {
            int order = Integer.compare(i < parts.size() ? parts.get(i) : 0, i < other.size() ? other.get(i) : 0);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    private static List<Integer> numbers(String dotted) {
        return Arrays.stream(dotted.split("\\.")).map(Integer::valueOf).toList();
    }
}
