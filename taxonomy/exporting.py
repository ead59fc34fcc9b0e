from taxonomy.exchange.exporting import as_json

__all__ = ["as_json"]
