from tracewind.cli.output.time_left import LoggedProgress, Pace


def logged(reports):
    """The lines for work that starts at 0, and reports each share at its time in seconds."""
    lines, now_s = [], [0]
    progress = LoggedProgress(Pace(lambda: now_s[0]), lines.append)
    for now_s[0], share in reports:
        progress(share)
    return lines


def test_the_time_left_follows_the_pace_since_the_first_report():
    assert logged([(9, 0), (19, 0.25), (20, 0.3), (409, 0.5)]) == [
        "  25%, about 30 s left",
        "  50%, about 7 min left",
    ]


def test_quick_work_logs_nothing_and_an_hour_a_few_dozen_lines():
    assert logged((second, second / 9) for second in range(10)) == []
    assert 20 < len(logged((second, second / 3600) for second in range(3600))) < 60
