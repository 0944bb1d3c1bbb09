-- Each worker is a process with cores of its own.
SELECT inst_id, host_name, pid, cpus, status FROM v$px_node ORDER BY inst_id;

-- Both workers generate and store their shares of the tables.
CREATE TABLE customers AS
SELECT i AS customer_id,
       CASE i % 7 WHEN 0 THEN 'Africa' WHEN 1 THEN 'Oceania' WHEN 2 THEN 'Europe'
                  WHEN 3 THEN 'Americas' WHEN 4 THEN 'Americas' ELSE 'Asia' END AS region
FROM generate_series(1, 200000) AS g(i);

CREATE TABLE sales AS
SELECT i AS sale_id,
       1 + i * 7919 % 200000 AS customer_id,
       DATE '2024-01-01' + CAST(i % 366 AS INTEGER) AS sold_on,
       CAST((100 + i * 31 % 49999) * 0.01 AS DECIMAL(10, 2)) AS amount
FROM generate_series(1, 10000000) AS g(i);

-- The plan: each PX SEND is a table queue from one set of servers to the next.
EXPLAIN
SELECT region, count(*) AS sales, sum(amount) AS revenue
FROM sales JOIN customers USING (customer_id)
WHERE sold_on >= DATE '2024-07-01'
GROUP BY region
ORDER BY revenue DESC;

-- The result.
SELECT region, count(*) AS sales, sum(amount) AS revenue
FROM sales JOIN customers USING (customer_id)
WHERE sold_on >= DATE '2024-07-01'
GROUP BY region
ORDER BY revenue DESC;

-- The rows that each server sent and received for it.
SELECT tq_id, server_type, instance, process, num_rows
FROM v$pq_tqstat
ORDER BY tq_id, server_type DESC, instance, process;
