from shitlib import report


def test_credits_and_tables_reach_the_report_as_text(tmp_path):
    (tmp_path / "words.csv").write_text("word,count\n<script>,3\n")
    tables = {"words": {"file": "words.csv", "caption": "Words"}}
    results = {
        "01_rights": {"notes": {"credits": ["2024, <b>Amt</b>"]}, "figures": {}, "tables": tables},
        "11_generate": {"notes": {"headlines": ["<i>Gans"], "notice": "Machine-made"}, "sample": True},
    }
    page = report.render(results, tmp_path, ("A limit.",))
    for wanted in (
        "2024, &lt;b&gt;Amt",
        "&lt;script&gt;",
        "&lt;i&gt;Gans",
        "Machine-made",
        "invented sample",
    ):
        assert wanted in page
