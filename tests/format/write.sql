-- Wrote the database beside it: something of everything that the format can hold.
SET default_dop = 2;
SET extent_rows = 5000;

CREATE TABLE kinds AS
SELECT i AS id,
       i % 3 = 0 AS flag,
       CAST(i % 100 - 50 AS SMALLINT) AS small,
       CAST(CASE WHEN i % 10 <> 0 THEN i END AS INTEGER) AS regular,
       CAST(i % 4 * 3000000000 AS BIGINT) AS big,
       CAST(i % 8 * 0.25 AS DECIMAL(10,2)) AS money,
       CAST(i % 2 * 100000000000000000000000000.5 AS DECIMAL(38,1)) AS wide,
       CAST(i % 4 AS DOUBLE PRECISION) / 8 AS ratio,
       CAST('é' || i % 5 AS VARCHAR(10)) AS coded,
       'text ' || i AS plain,
       DATE '2020-01-01' + CAST(i % 30 AS INTEGER) AS day,
       CASE WHEN i % 2 = 0 THEN TIMESTAMP '2021-02-03 04:05:06.789' END AS moment
FROM generate_series(1, 6000) AS g(i);
-- A patch, deleted rows, and loose rows.
UPDATE kinds SET small = small + 1;
DELETE FROM kinds WHERE id % 1000 = 1;
INSERT INTO kinds VALUES (6001, true, -32768, 2147483647, -9223372036854775807, -0.01, -1.5, 1e300,
                          '', 'loose', DATE '0001-01-01', TIMESTAMP '9999-12-31 23:59:59.999999');
INSERT INTO kinds (id) VALUES (6002);
CREATE VIEW evens AS SELECT id FROM kinds WHERE id % 2 = 0;

CREATE TABLE parents (id INT PRIMARY KEY, code TEXT UNIQUE, obsolete INT);
INSERT INTO parents SELECT i, 'p' || i, i FROM generate_series(1, 10) AS g(i);
CREATE TABLE children (
    id INT NOT NULL,
    parent INT REFERENCES parents,
    amount INT DEFAULT 7 CHECK (amount >= 0)
) PARTITION BY RANGE (id) (
    PARTITION low VALUES LESS THAN (2001),
    PARTITION rest VALUES LESS THAN (MAXVALUE)
);
INSERT INTO children SELECT i, i % 10 + 1, i % 2 FROM generate_series(1, 6000) AS g(i);
CREATE UNIQUE INDEX children_id ON children (id);
CREATE INDEX children_parent ON children (parent) LOCAL;
-- Moved rows store their ids.
ALTER TABLE children SPLIT PARTITION rest AT (4001) INTO (PARTITION middle, PARTITION high);
ALTER TABLE children ADD COLUMN note TEXT DEFAULT 'added';
ALTER TABLE parents DROP COLUMN obsolete;

CREATE TABLE hashed PARTITION BY HASH (i) PARTITIONS 4 AS
SELECT i FROM generate_series(1, 100) AS g(i);
CREATE TABLE listed PARTITION BY LIST (i) (PARTITION one VALUES (1), PARTITION other VALUES (DEFAULT))
AS SELECT i FROM hashed;
CREATE TABLE stepped PARTITION BY RANGE (i) INTERVAL (30) (PARTITION first VALUES LESS THAN (30))
AS SELECT i FROM hashed;
ALTER TABLE hashed PARALLEL 3;

CREATE SERVICE reports ON NODES (1);
ALTER SYSTEM SET parallel_servers_target = 21;

-- From format 4 on: enough text for symbols.
CREATE TABLE prose NOPARALLEL AS
SELECT i, md5(CAST(i AS TEXT)) AS digest FROM generate_series(1, 5000) AS g(i);
