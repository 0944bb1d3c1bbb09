import java.math.BigDecimal;
import java.sql.*;
import java.util.*;

/** Uses a database through JDBC, and prints what it gets: a section's name, then a row's fields. */
public class JdbcClient {
    public static void main(String[] arguments) throws Exception {
        String password = new Scanner(System.in).nextLine();
        try (Connection connection = DriverManager.getConnection(arguments[0], "tester", password)) {
            print("connection", connection.isValid(10), connection.getSchema(),
                  connection.getMetaData().getDatabaseMajorVersion());
            runPrepared(connection);
            sendTimestamp(connection);
            describeTables(connection.getMetaData());
            describeResult(connection);
            cancel(connection);
            fetchInParts(connection);
        }
    }

    /** From the sixth run, the driver names the statement and takes binary results. */
    static void runPrepared(Connection connection) throws SQLException {
        String query = "SELECT id, item, price, sold, weight FROM sales"
            + " WHERE id = ? AND item <> ? AND price < ? AND sold > ?";
        try (PreparedStatement statement = connection.prepareStatement(query)) {
            for (int run = 0; run < 8; run++) {
                statement.setInt(1, run % 2 + 1);
                statement.setString(2, "milk");
                statement.setBigDecimal(3, new BigDecimal("2.51"));
                statement.setDate(4, java.sql.Date.valueOf("1999-12-30"));
                printRows("prepared", statement.executeQuery(), "id", "item", "price", "sold",
                          "weight");
            }
        }
    }

    static void sendTimestamp(Connection connection) throws SQLException {
        String query = "SELECT ? = TIMESTAMP '2024-02-29 23:30:00' AS same";
        try (PreparedStatement statement = connection.prepareStatement(query)) {
            statement.setTimestamp(1, Timestamp.valueOf("2024-02-29 23:30:00"));
            printRows("timestamp", statement.executeQuery(), "same");
        }
    }

    static void describeTables(DatabaseMetaData catalog) throws SQLException {
        printRows("schemas", catalog.getSchemas(), "TABLE_SCHEM");
        printRows("tables", catalog.getTables(null, null, "%", new String[] {"TABLE", "VIEW"}),
                  "TABLE_SCHEM", "TABLE_NAME", "TABLE_TYPE");
        printRows("columns", catalog.getColumns(null, "public", "sales", "%"), "ORDINAL_POSITION",
                  "COLUMN_NAME", "TYPE_NAME", "COLUMN_SIZE", "DECIMAL_DIGITS", "IS_NULLABLE");
    }

    static void describeResult(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            ResultSetMetaData result =
                statement.executeQuery("SELECT id AS code, item, price, id * 1e0 AS scaled FROM sales")
                    .getMetaData();
            for (int column = 1; column <= result.getColumnCount(); column++)
                print("result", result.getColumnLabel(column), result.getColumnTypeName(column),
                      result.getPrecision(column), result.getTableName(column),
                      result.isNullable(column));
        }
    }

    static void cancel(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(1); // the driver sends a cancel request when it passes
            statement.execute("SELECT pg_sleep(600)");
        } catch (SQLException failure) {
            print("cancel", failure.getSQLState());
        }
    }

    static void fetchInParts(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(300);
            ResultSet rows = statement.executeQuery("SELECT i FROM numbers ORDER BY i");
            long inOrder = 0;
            while (rows.next() && rows.getLong(1) == inOrder + 1)
                inOrder++;
            print("fetch", inOrder);
        }
        connection.commit();
    }

    static void printRows(String section, ResultSet rows, String... columns) throws SQLException {
        while (rows.next()) {
            List<Object> fields = new ArrayList<>();
            for (String column : columns)
                fields.add(rows.getObject(column));
            print(section, fields.toArray());
        }
    }

    static void print(String section, Object... fields) {
        StringJoiner line = new StringJoiner("|", section + ": ", "");
        for (Object field : fields)
            line.add(String.valueOf(field));
        System.out.println(line);
    }
}
