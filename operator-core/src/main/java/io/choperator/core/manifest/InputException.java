package io.choperator.core.manifest;

import java.util.List;

/** Input that cannot be used. Each line of the message says where, what is wrong and how to fix it. */
public final class InputException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public InputException(String message) {
        super(message);
    }

    public InputException(List<String> messages) {
        super(String.join("\n", messages));
    }

    InputException(String file, int line, String message) {
        super(file + ":" + line + ": " + message);
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
