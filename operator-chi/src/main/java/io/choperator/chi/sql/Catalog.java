package io.choperator.chi.sql;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Where users' tables are. */
public final class Catalog {
    /** A condition on {@code system.databases}. */
    public static final String USER_DATABASES =
            "name NOT IN ('system', 'information_schema', 'INFORMATION_SCHEMA', '_temporary_and_external_tables')";

    /**
     * A condition on {@code system.tables}. It leaves out databases that mirror another system, as listing their tables
     * would ask that system.
     */
    public static final String USER_TABLES = "database IN (SELECT name FROM system.databases WHERE " + USER_DATABASES
            + " AND engine IN ('Atomic', 'Lazy', 'Memory', 'Ordinary', 'Replicated'))";

    private Catalog() {}

    public static Map<String, String> macros(SqlClient client, SqlEndpoint server) {
        Map<String, String> macros = new HashMap<>();
        client.query(
                server,
                Statement.of("SELECT macro, substitution FROM system.macros"),
                row -> macros.put(row.text("macro"), row.text("substitution")));
        return macros;
    }

    /** The path in Keeper of each replicated table. This does not ask Keeper. */
    static Map<TableName, String> replicaPaths(SqlClient client, SqlEndpoint server) {
        Map<TableName, String> paths = new LinkedHashMap<>();
        client.query(
                server,
                Statement.of("SELECT database, table, zookeeper_path FROM system.replicas"),
                row -> paths.put(TableName.of(row), row.text("zookeeper_path")));
        return paths;
    }

    static List<String> replicatedDatabases(SqlClient client, SqlEndpoint server) {
        return client
                .query(server, Statement.of("SELECT name, engine FROM system.databases WHERE engine = 'Replicated'"))
                .stream()
                .map(row -> row.text("name"))
                .toList();
    }
}
