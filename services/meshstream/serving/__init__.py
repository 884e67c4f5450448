"""Services as processes: a worker per stage, and the supervisor that keeps them running."""
