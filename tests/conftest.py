from hypothesis import HealthCheck, settings

# Every run draws the same examples, and none passes or fails by the speed of the machine.
settings.register_profile(
    "repeatable",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("repeatable")
