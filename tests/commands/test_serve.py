import os
import re
import socket
import subprocess
import sys

import httpx
from click.testing import CliRunner

from app.cli import main
from tests.dicom_builder import chest_dicom


def test_a_first_start_leads_to_an_admin_and_a_draft_that_outlives_the_server(settings, request):
    command = [sys.executable, "-c", "from app.cli import main; main()", "serve", "--port", "0"]
    environment = os.environ | {"CHESTSCRIBE_HOME": str(settings.home)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            link = server.stdout.readline().split()[-1]
            browser = httpx.Client(base_url=url, timeout=60, follow_redirects=True)
            assert browser.get("/healthz").status_code == 200
            form = dict(re.findall(r'name="(\w+)" value="([^"]+)"', browser.get(link).text))
            password = dict.fromkeys(("password", "repeated"), "a long password")
            browser.post("/setup", data=form | password | {"name": "first"})
            browser.headers["X-CSRF-Token"] = browser.get("/api/session").json()["csrf_token"]
            study = browser.post("/api/generate", files={"frontal": ("a", chest_dicom())}).json()
            assert browser.get(link).status_code == 404
        finally:
            server.terminate()
    assert server.returncode == 0
    api = request.getfixturevalue("api_as")("service")
    assert api.get(f"/api/studies/{study['id']}").json() == study


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["serve", "--port", str(taken.getsockname()[1])])
    assert result.exit_code == 1
    assert "another --host or --port" in result.stderr
