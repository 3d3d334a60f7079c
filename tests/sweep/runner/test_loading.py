from pathlib import Path


def test_run_rejects_reference_without_match_and_shows_example_ids(run_command, barbell_file):
    Path("other.txt").write_text("TP53 MDM2 ATM\n")
    status, _, stderr = run_command("run", barbell_file, "--reference", "other.txt")
    assert (status, Path("runs").exists()) == (2, False)
    assert "ATM" in stderr
    assert "a1" in stderr
