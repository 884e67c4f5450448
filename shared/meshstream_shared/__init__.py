"""What every meshstream service shares: records, settings, the bundle, formats and streaming."""
