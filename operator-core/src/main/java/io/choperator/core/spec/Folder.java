package io.choperator.core.spec;

import java.util.Locale;

/** The config folder that the prefix of a {@code files} key names. */
public enum Folder {
    COMMON,
    USERS,
    HOST,
    /** No prefix: the folder of the level that declares the file. */
    OWN,
    UNKNOWN;

    public static Folder of(String key) {
        int slash = key.indexOf('/');
        if (slash < 0) {
            return OWN;
        }
        return switch (key.substring(0, slash).toLowerCase(Locale.ROOT)) {
            case "config.d", "keeper_config.d", "{common}" -> COMMON;
            case "users.d", "{users}" -> USERS;
            case "conf.d", "{hosts}" -> HOST;
            default -> UNKNOWN;
        };
    }
}
