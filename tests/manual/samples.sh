#!/usr/bin/env bash
# Makes, in the working directory, the files and the database that the manual's examples name.
set -euo pipefail

mkdir sales parts
pxq -d db <<'SQL'
CREATE TABLE flights (carrier TEXT, delay INT);
INSERT INTO flights SELECT chr(65 + i % 3) || 'A', i % 90 FROM generate_series(1, 300) AS g(i);
CREATE TABLE customers AS SELECT i AS id, 'Customer ' || i AS name FROM generate_series(1, 50) AS g(i);
CREATE TABLE sales (day DATE, year INT, shop INT, customer INT, region TEXT, amount NUMBER(8, 2));
INSERT INTO sales
SELECT DATE '2024-01-01' + i % 366, 2024, i % 7, 1 + i % 50, ['north', 'south'][1 + i % 2], i
FROM generate_series(1, 1000) AS g(i);
CREATE TABLE orders AS
SELECT now() - INTERVAL '2 days' AS placed, now() AS shipped, amount AS total FROM sales;
CREATE TABLE parts (id, parent) AS VALUES (1, NULL), (2, 1), (3, 2);
CREATE TABLE stock (item, amount) AS VALUES ('bolt', 5), ('nut', 2);
CREATE TABLE moves (item, change) AS VALUES ('nut', -2), ('screw', 9);
CREATE TABLE prices AS SELECT amount FROM sales;

COPY flights TO 'flights/' (FORMAT parquet);
COPY sales TO 'runs' (FORMAT parquet, PARTITION_BY (year));
COPY (SELECT 'old'::BYTEA AS name, ['a'] AS tags) TO 'old.parquet';
COPY sales TO 'sales.csv' (HEADER);
COPY sales TO 'sales/2024.csv.gz' (HEADER);
COPY sales (region, amount) TO 'parts/2024-01.tbl' (DELIMITER '|');
SQL
xz --keep sales.csv
printf 'zip;town\n01234;Ashby\n' | tee a.csv x.txt | gzip >b.csv.gz
echo 'SELECT carrier, max(delay) FROM flights GROUP BY 1;' | tee report.sql >nightly.sql
