package io.choperator.core.status;

import java.util.List;

/**
 * Something that a pass has to say.
 *
 * @param reason a condition's reason, listed in docs/troubleshooting.md
 * @param message names the host or object
 */
public record Finding(String reason, String message) {
    private static final int MOST_NAMED = 20;
    private static final int LONGEST = 16_000;

    /** One finding for a condition: the first one's reason, with the messages of all. */
    static Finding sum(List<Finding> findings) {
        List<String> messages =
                findings.stream().map(Finding::message).distinct().toList();
        String text = String.join("; ", messages.subList(0, Math.min(messages.size(), MOST_NAMED)));
        String rest = messages.size() > MOST_NAMED ? "; and " + (messages.size() - MOST_NAMED) + " more" : "";
        return new Finding(findings.get(0).reason(), text.substring(0, Math.min(text.length(), LONGEST)) + rest);
    }
}
