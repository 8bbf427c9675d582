"""Rules that the settings of several families share, for `check_settings`."""


def require_positive(component: object, *names: str) -> None:
    for name in names:
        if not (value := getattr(component, name)) > 0:
            raise ValueError(f"{name} must be above 0, not {value:g}")


def require_non_negative(component: object, *names: str) -> None:
    for name in names:
        if (value := getattr(component, name)) < 0:
            raise ValueError(f"{name} must be 0 or more, not {value:g}")
