from playwright.sync_api import expect


def test_an_accepted_term_is_highlighted_at_once(page_as, running_jobs, check_accessibility):
    reader = page_as("radiologist")
    reader.goto("/label")
    reader.get_by_label("Report").fill("No effusion. Possible pneumatosis <b>.")
    expect(reader.locator("mark")).to_have_text(["effusion"])
    expect(reader.locator("#report-class")).to_have_text("Disease-free")
    check_accessibility(reader)

    admin = page_as("admin")
    admin.goto("/admin/concepts")
    corpus = b"Mild pneumatosis. Tenting of the diaphragm.\n" * 3
    admin.get_by_label("Corpus").set_input_files(
        {"name": "reports.txt", "mimeType": "text/plain", "buffer": corpus}
    )
    admin.get_by_role("button", name="Start discovery").click()
    suggestion = admin.get_by_role("article", name="pneumatosis")
    expect(suggestion).to_contain_text("3 times")
    check_accessibility(admin)
    suggestion.get_by_label("Is a").select_option("finding")
    suggestion.locator("[name=finding]").fill("nothing like it")
    suggestion.get_by_role("button", name="Accept").click()
    expect(suggestion.get_by_role("alert")).to_contain_text("no finding")
    suggestion.locator("[name=finding]").fill("other")
    suggestion.get_by_role("button", name="Accept").click()
    expect(suggestion).to_have_count(0)
    admin.get_by_role("button", name="Dismiss").click()
    expect(admin.get_by_text("No unknown phrase is left")).to_be_visible()

    reader.get_by_label("Report").press("Space")
    expect(reader.locator("mark[data-status=uncertain]")).to_have_text("pneumatosis")

    admin.get_by_role("link", name="All runs and terms").click()
    check_accessibility(admin)
    admin.get_by_role("button", name="Undo pneumatosis").click()
    expect(admin.get_by_text("was undone")).to_be_visible()
    reader.get_by_label("Report").press("Space")
    expect(reader.locator("mark")).to_have_text(["effusion"])


def test_the_graph_is_searched_and_shows_what_the_model_detects(
    page_as, pipeline, check_accessibility
):
    page = page_as("radiologist")
    page.goto("/graph")
    output = next(output for output in pipeline.manifest.findings if output.assessed)
    row = page.locator(f'[id="{output.name.replace(" ", "-")}"]')
    expect(row).to_contain_text(f"{output.validation_auc:.2f}")
    expect(row).to_contain_text(str(pipeline.manifest.finding_counts[output.name]))

    page.get_by_label("Search").fill("Situs")
    shown = page.locator(".graph tr[id]:visible")
    expect(shown).to_have_count(1)
    expect(shown).to_contain_text("dextrocardia")
    expect(shown).to_contain_text("not detected by this model")
    check_accessibility(page)
    page.get_by_label("Only what the model detects").check()
    expect(page.get_by_text("No finding matches")).to_be_visible()
