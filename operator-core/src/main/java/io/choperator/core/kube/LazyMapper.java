package io.choperator.core.kube;

import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Holds {@code Json.MAPPER}. An interface's field is set at its first use, so {@code render} never pays for it. */
interface LazyMapper {
    JsonMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();
}
