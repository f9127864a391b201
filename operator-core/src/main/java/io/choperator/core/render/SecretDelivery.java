package io.choperator.core.render;

import java.util.Set;

/**
 * How values from Secrets can reach the pods that run now. Adopted pods lack the generated Secret's mount.
 *
 * @param mounted every pod, and every StatefulSet's template, has the volume {@link #VOLUME}
 * @param environment otherwise, the variables that all of them have in their main container
 */
public record SecretDelivery(boolean mounted, Set<String> environment) {
    public static final String VOLUME = "operator-secrets";
    public static final SecretDelivery MOUNTED = new SecretDelivery(true, Set.of());
}
