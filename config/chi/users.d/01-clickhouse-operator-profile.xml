<!-- The operator's own queries: not logged, not queued behind users', and never silently partial. -->
<yandex>
    <profiles>
        <clickhouse_operator>
            <log_queries>0</log_queries>
            <skip_unavailable_shards>0</skip_unavailable_shards>
            <!-- Every user inherits the profile "default", which may say otherwise. -->
            <readonly>0</readonly>
            <allow_ddl>1</allow_ddl>
            <read_overflow_mode>throw</read_overflow_mode>
            <result_overflow_mode>throw</result_overflow_mode>
            <timeout_overflow_mode>throw</timeout_overflow_mode>
            <http_connection_timeout>10</http_connection_timeout>
            <max_concurrent_queries_for_all_users>0</max_concurrent_queries_for_all_users>
            <os_thread_priority>0</os_thread_priority>
        </clickhouse_operator>
    </profiles>
</yandex>
