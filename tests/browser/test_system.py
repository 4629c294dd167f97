import json
import shutil

from playwright.sync_api import expect


def test_an_admin_adds_a_bundle_and_switches_to_it(
    page_as, settings, tmp_path, check_accessibility
):
    folder = shutil.copytree(settings.models, tmp_path / "bundle")
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"version": "<b>newer</b>"}))
    page = page_as("admin")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/admin/system")

    page.get_by_label("A bundle's folder").fill(str(folder))
    page.get_by_role("button", name="Check and add").click()
    page.get_by_role("button", name="Switch to <b>newer</b>").click()

    expect(page.get_by_role("row", name="<b>newer</b>")).to_contain_text("In use")
    check_accessibility(page)
