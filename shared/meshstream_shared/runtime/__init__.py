"""What a running process needs: logs, metrics, health, progress, signals and batches."""
