<!-- The operator changes membership through raft_configuration, which Keeper ignores when this is true. -->
<clickhouse>
    <keeper_server>
        <enable_reconfiguration>false</enable_reconfiguration>
    </keeper_server>
</clickhouse>
