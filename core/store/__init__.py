"""The workspace's database: tables, migrations and queries."""
