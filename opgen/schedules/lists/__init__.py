"""A formula on tensor lists, applied to each member in turn."""
