-- SPDX-License-Identifier: MIT
-- Inserts into an index, sorts and groups, for longer than any test waits.
CREATE TABLE rows(id INTEGER PRIMARY KEY, name TEXT, value REAL);
CREATE INDEX by_name ON rows(name);
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 50000)
INSERT INTO rows SELECT n, printf('row %d', n * 7919 % 10007), n / 3.0 FROM numbers;
SELECT substr(name, 1, 6), avg(value) FROM rows GROUP BY 1 ORDER BY 2;
SELECT count(*) FROM rows a JOIN rows b ON a.name < b.name WHERE b.name LIKE '%' || a.id || '%';
