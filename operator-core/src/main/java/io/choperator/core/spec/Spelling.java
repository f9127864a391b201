package io.choperator.core.spec;

import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds what a mistyped name was meant to be. */
public final class Spelling {
    private static final int LONGEST_COMPARED = 100;

    private Spelling() {}

    /** The end of a message that offers the nearest candidate; empty if none is near. */
    public static String didYouMean(String typed, Collection<String> candidates) {
        if (typed.length() > LONGEST_COMPARED) {
            return "";
        }
        String nearest = "";
        int least = Math.max(2, typed.length() / 3) + 1;
        for (String candidate : candidates) {
            int distance = distance(typed.toLowerCase(Locale.ROOT), candidate.toLowerCase(Locale.ROOT));
            if (distance < least) {
                least = distance;
                nearest = candidate;
            }
        }
        return nearest.isEmpty() ? "" : "; did you mean \"" + nearest + "\"?";
    }

    /** The candidate that differs by a slip at most, where a wrong guess would do harm. */
    public static Optional<String> closest(String typed, Collection<String> candidates) {
        int allowed = typed.length() < 4 ? 1 : 2;
        return candidates.stream()
                .filter(other -> Math.abs(other.length() - typed.length()) <= allowed)
                .map(other ->
                        Map.entry(other, distance(typed.toLowerCase(Locale.ROOT), other.toLowerCase(Locale.ROOT))))
                .filter(scored -> scored.getValue() <= allowed)
                .min(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey);
    }

    private static int distance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
