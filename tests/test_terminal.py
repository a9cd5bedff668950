from manyways.terminal import terminal_table


def test_columns_line_up_by_width_on_screen_and_cells_stay_as_they_are(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("FORCE_COLOR", "1")
    rows = [("  日本語", "1.5"), ("[red]:cat:", "10.25"), ("", "")]
    assert terminal_table(rows, "<>") == "  日本語      1.5\n[red]:cat:  10.25\n"
    assert terminal_table([("word " * 99, "1")], "<>").split() == ["word"] * 99 + ["1"]
    assert terminal_table([], "<>") == ""
