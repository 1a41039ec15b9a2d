-- A small online shop that sells coffee, tea and equipment. Every person and order is made up.

CREATE TABLE customers (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  city TEXT NOT NULL,
  email TEXT UNIQUE,
  joined_on DATE NOT NULL
);

CREATE TABLE products (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  category TEXT NOT NULL CHECK (category IN ('coffee', 'tea', 'equipment')),
  price INTEGER NOT NULL CHECK (price > 0)
);

CREATE TABLE orders (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers (id),
  placed_on DATE NOT NULL,
  status TEXT NOT NULL CHECK (status IN ('placed', 'delivered', 'refunded')),
  total INTEGER NOT NULL CHECK (total > 0)
);

CREATE TABLE order_items (
  order_id INTEGER NOT NULL REFERENCES orders (id),
  product_id INTEGER NOT NULL REFERENCES products (id),
  quantity INTEGER NOT NULL CHECK (quantity > 0),
  PRIMARY KEY (order_id, product_id)
);

INSERT INTO customers VALUES
  (1, 'Amira Haddad', 'Bristol', 'amira.haddad@example.com', '2023-01-09'),
  (2, 'Ben Carter', 'Leeds', 'ben.carter@example.com', '2023-02-02'),
  (3, 'Chloe Martin', 'York', 'chloe.martin@example.com', '2023-02-26'),
  (4, 'Dev Patel', 'Leeds', NULL, '2023-03-22'),
  (5, 'Elena Rossi', 'Bath', 'elena.rossi@example.com', '2023-04-15'),
  (6, 'Femi Okoro', 'Bristol', 'femi.okoro@example.com', '2023-05-09'),
  (7, 'Grace Lee', 'York', NULL, '2023-06-02'),
  (8, 'Sam Taylor', 'Leeds', 'sam.taylor@example.com', '2023-06-26'),
  (9, 'Hana Sato', 'Bath', 'hana.sato@example.com', '2023-07-20'),
  (10, 'Ivan Novak', 'Bristol', 'ivan.novak@example.com', '2023-08-13'),
  (11, 'Sam Taylor', 'York', 'staylor@example.com', '2023-09-06'),
  (12, 'Julia Weber', 'Leeds', 'julia.weber@example.com', '2023-09-30'),
  (13, 'Kofi Mensah', 'York', NULL, '2023-10-24'),
  (14, 'Lucy Green', 'Bristol', 'lucy.green@example.com', '2023-11-17');

INSERT INTO products VALUES
  (1, 'House Blend', 'coffee', 8),
  (2, 'Espresso Roast', 'coffee', 10),
  (3, 'Kenya Peaberry', 'coffee', 14),
  (4, 'Decaf Blend', 'coffee', 9),
  (5, 'Earl Grey', 'tea', 5),
  (6, 'Green Sencha', 'tea', 7),
  (7, 'Silver Needle', 'tea', 12),
  (8, 'Hand Grinder', 'equipment', 40),
  (9, 'Steel Kettle', 'equipment', 40),
  (10, 'Glass Teapot', 'equipment', 20),
  (11, 'Paper Filters', 'equipment', 4),
  (12, 'Travel Mug', 'equipment', 15);

INSERT INTO orders VALUES
  (1, 8, '2024-01-09', 'delivered', 26),
  (2, 1, '2024-01-31', 'delivered', 28),
  (3, 8, '2024-02-27', 'delivered', 22),
  (4, 1, '2024-03-17', 'delivered', 20),
  (5, 9, '2024-04-11', 'refunded', 24),
  (6, 8, '2024-04-29', 'delivered', 9),
  (7, 8, '2024-05-21', 'delivered', 38),
  (8, 9, '2024-06-13', 'delivered', 20),
  (9, 9, '2024-07-02', 'delivered', 50),
  (10, 12, '2024-07-29', 'delivered', 67),
  (11, 5, '2024-08-19', 'delivered', 60),
  (12, 1, '2024-09-10', 'refunded', 14),
  (13, 4, '2024-09-29', 'delivered', 61),
  (14, 6, '2024-10-22', 'delivered', 40),
  (15, 1, '2024-11-12', 'delivered', 82),
  (16, 11, '2024-12-08', 'delivered', 34),
  (17, 12, '2025-01-01', 'delivered', 60),
  (18, 8, '2025-01-17', 'refunded', 20),
  (19, 4, '2025-02-13', 'delivered', 15),
  (20, 2, '2025-03-02', 'delivered', 38),
  (21, 11, '2025-03-26', 'delivered', 25),
  (22, 2, '2025-04-21', 'delivered', 52),
  (23, 6, '2025-05-14', 'placed', 45),
  (24, 2, '2025-05-29', 'placed', 33);

INSERT INTO order_items VALUES
  (1, 3, 1),
  (1, 7, 1),
  (2, 1, 1),
  (2, 10, 1),
  (3, 2, 1),
  (3, 7, 1),
  (4, 10, 1),
  (5, 10, 1),
  (5, 11, 1),
  (6, 4, 1),
  (7, 3, 1),
  (7, 7, 2),
  (8, 10, 1),
  (9, 2, 1),
  (9, 9, 1),
  (10, 4, 3),
  (10, 8, 1),
  (11, 8, 1),
  (11, 10, 1),
  (12, 3, 1),
  (13, 6, 3),
  (13, 8, 1),
  (14, 9, 1),
  (15, 3, 3),
  (15, 8, 1),
  (16, 6, 2),
  (16, 10, 1),
  (17, 8, 1),
  (17, 10, 1),
  (18, 2, 2),
  (19, 5, 3),
  (20, 1, 3),
  (20, 6, 2),
  (21, 1, 2),
  (21, 4, 1),
  (22, 7, 1),
  (22, 8, 1),
  (23, 5, 1),
  (23, 9, 1),
  (24, 6, 3),
  (24, 7, 1);
