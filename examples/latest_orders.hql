-- A nightly job as it would run on Hive or Spark: the latest state of each order, with its product, by day.
--
--   saltjoin sql -f latest_orders.hql --warehouse warehouse/ --define raw=/data/raw

SET hive.exec.dynamic.partition=true;
SET hive.exec.dynamic.partition.mode=nonstrict;
SET hive.exec.max.dynamic.partitions=100000;

-- Each change of an order is a row of its own.
CREATE EXTERNAL TABLE IF NOT EXISTS orders (
  order_id   BIGINT,
  product_id INT,
  qty        INT,
  status     STRING,
  updated_at TIMESTAMP,
  order_date DATE
) STORED AS TEXTFILE LOCATION '${raw}/orders';

CREATE EXTERNAL TABLE IF NOT EXISTS products (
  product_id INT,
  name       STRING,
  price      DECIMAL(10, 2)
) STORED AS TEXTFILE LOCATION '${raw}/products';

CREATE TABLE IF NOT EXISTS latest_orders (
  order_id   BIGINT,
  product    STRING,
  status     STRING,
  amount     DECIMAL(14, 2),
  updated_at TIMESTAMP
) PARTITIONED BY (day DATE) STORED AS PARQUET;

INSERT OVERWRITE TABLE latest_orders PARTITION (day)
SELECT o.order_id, p.name, o.status, o.qty * p.price, o.updated_at, o.order_date
FROM (
  SELECT *, row_number() OVER (PARTITION BY order_id ORDER BY updated_at DESC) AS newness FROM orders
) o
LEFT JOIN products p ON o.product_id = p.product_id
WHERE o.newness = 1
DISTRIBUTE BY order_date;
