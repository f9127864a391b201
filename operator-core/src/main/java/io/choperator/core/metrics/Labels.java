package io.choperator.core.metrics;

import java.util.Map;
import java.util.regex.Pattern;

/** Prometheus labels as they are written between the braces. Make them once and share them between samples. */
public final class Labels {
    public static final Labels NONE = new Labels("");

    private static final Pattern NOT_IN_NAMES = Pattern.compile("[^a-zA-Z0-9_]");

    private final String text;

    private Labels(String text) {
        this.text = text;
    }

    public static Labels of(String name, String value) {
        return NONE.and(name, value);
    }

    public static Labels of(Map<String, String> labels) {
        Labels all = NONE;
        for (Map.Entry<String, String> label : labels.entrySet()) {
            all = all.and(label.getKey(), label.getValue());
        }
        return all;
    }

    /** These and one more. The name must be valid and new; the value may be any text. */
    public Labels and(String name, String value) {
        String escaped = value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
        return new Labels(text + (text.isEmpty() ? "" : ",") + name + "=\"" + escaped + '"');
    }

    static String validName(String name) {
        return NOT_IN_NAMES.matcher(name).replaceAll("_");
    }

    @Override
    public String toString() {
        return text;
    }
}
