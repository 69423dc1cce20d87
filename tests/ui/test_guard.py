"""The guard, before a small application that notes what reaches it."""

import socket
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
import uvicorn
from browser import WEBSOCKET, ask, chromium, needs_chromium
from starlette.responses import HTMLResponse
from starlette.websockets import WebSocket

from calibration.errors import InputError
from terminal_sim.ui.guard import Guard, Token
from terminal_sim.ui.hosting import announcement, listening

BROWSER = {"Accept": "text/html,*/*"}


class Application:
    def __init__(self):
        self.reached = []

    async def __call__(self, scope, receive, send):
        if scope["path"] != "/favicon.ico":
            self.reached.append(f"{scope['path']}?{scope['query_string'].decode()}".removesuffix("?"))
        if scope["type"] == "websocket":
            websocket = WebSocket(scope, receive, send)
            await websocket.accept()
            await websocket.close()
        else:
            await HTMLResponse("<h1>Inside</h1>")(scope, receive, send)


@contextmanager
def running(app):
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


class Site:
    """A guarded application, and what its user has: the `query` that was printed, and then the `cookie`."""

    def __init__(self, guard, address):
        self.address, self.reached, self.port = address, guard.app.reached, urlsplit(address).port
        self.query = f"?token={guard.token.secret}" if guard.token else ""
        self.cookie = {"Cookie": f"token-{self.port}={guard.token.secret}"} if guard.token else {}

    def statuses(self, path, headers):
        """Those of a plain request and of a websocket."""
        return [ask(self.address, path, headers | more).status for more in ({}, WEBSOCKET)]


@pytest.fixture(scope="module")
def sites():
    guards = Guard(Application()), Guard(Application(), Token(), names=["Planning-PC"])
    with running(guards[0]) as default, running(guards[1]) as with_token:
        yield {"default": Site(guards[0], default), "token": Site(guards[1], with_token)}


@pytest.fixture(params=["default", "token"])
def site(request, sites):
    sites[request.param].reached.clear()
    return sites[request.param]


only_with_token = pytest.mark.parametrize("site", ["token"], indirect=True)


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost", "LOCALHOST", "[::1]"])
def test_its_own_page_is_let_in_under_each_of_the_machines_names(site, name):
    host = f"{name}:{site.port}"
    own = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert site.statuses("/", own | site.cookie) == [200, 101]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "http://localhost:PORT"},
        {"Origin": "https://127.0.0.1:PORT"},
        {"Origin": "null"},
        {"Origin": ""},
        {"Origin": "http://["},
        {"Host": "elsewhere.test:PORT", "Origin": "http://elsewhere.test:PORT"},
        {"Host": "localhost.elsewhere.test:PORT"},
        {"Host": "elsewhere.test@127.0.0.1:PORT"},
        {"Host": "["},
        {"Host": ""},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
    ids=str,
)
def test_other_pages_and_names_are_refused_even_with_the_token(site, headers):
    headers = {name: value.replace("PORT", str(site.port)) for name, value in headers.items()}
    assert site.statuses(f"/{site.query}", headers | site.cookie) == [403, 403]
    assert not site.reached


@pytest.mark.parametrize("name", ["planning-pc", "192.0.2.7", "[2001:db8::7]"])
def test_only_a_server_with_a_token_answers_to_its_names_on_the_network(site, name):
    statuses = site.statuses(f"/{site.query}", {"Host": f"{name}:{site.port}"})
    assert statuses == ([200, 101] if site.query else [403, 403])


@only_with_token
def test_nothing_is_served_without_the_right_token(site):
    for query in ("", "?token=", "?token=%C3%A9%FF", site.query[:-1], site.query + "0"):
        assert site.statuses(f"/static/a.js{query}", {}) == [403, 403]
    for cookie in (f"token-{site.port}=", f"token-{site.port}=é", site.cookie["Cookie"][:-1]):
        assert site.statuses("/", {"Cookie": cookie}) == [403, 403]
    assert not site.reached
    assert "needs its token" in ask(site.address).text


@only_with_token
def test_the_token_becomes_a_cookie_and_never_reaches_the_application(site):
    response = ask(site.address, f"/view{site.query}&day=2", BROWSER)
    assert (response.status, response.headers["Location"]) == (303, f"{site.address}/view?day=2")
    assert response.headers["Set-Cookie"] == f"{site.cookie['Cookie']}; Path=/; HttpOnly; SameSite=Lax"
    assert site.statuses(f"/view{site.query}&day=2", {}) == [200, 101]
    assert site.reached == ["/view?day=2"] * 2


@only_with_token
def test_an_old_token_or_cookie_does_not_spoil_a_good_one(site):
    assert site.statuses("/?token=old", site.cookie) == [200, 101]
    assert site.statuses(f"/{site.query}", {"Cookie": f"token-{site.port}=old"}) == [200, 101]


def test_each_token_is_new_and_its_stand_in_works_once():
    token = Token()
    stand_in = token.single_use()
    assert not token.admits(Token().secret)
    assert [token.admits(stand_in), token.admits(stand_in), token.admits(token.secret)] == [True, False, True]


OPEN_WEBSOCKET = """address => new Promise(resolve => {
    const socket = new WebSocket(address.replace("http", "ws") + "/socket");
    socket.onopen = () => resolve(true);
    socket.onerror = () => resolve(false);
})"""
SEND_THE_REST = """async address => {
    await fetch(address + "/fetch", {mode: "no-cors", credentials: "include"}).catch(() => {});
    await fetch(address + "/post", {method: "POST", mode: "no-cors", credentials: "include"}).catch(() => {});
    for (const tag of ["img", "script", "iframe"]) {
        const element = Object.assign(document.createElement(tag), {src: `${address}/${tag}`});
        await new Promise(resolve => {
            element.onload = element.onerror = resolve;
            document.body.append(element);
        });
    }
}"""


@pytest.fixture(scope="module")
def context():
    with chromium() as context:
        yield context


@needs_chromium
def test_no_other_page_in_the_users_browser_reaches_the_application(site, context):
    page = context.new_page()
    page.goto(f"{site.address}/{site.query}")
    assert page.url == f"{site.address}/"
    assert page.evaluate(OPEN_WEBSOCKET, site.address)
    page.evaluate(SEND_THE_REST, site.address)
    assert site.reached == ["/", "/socket", "/fetch", "/post", "/img", "/script", "/iframe"]
    assert not page.frames[1].get_by_text("Inside").count()  # it is never shown in a frame

    site.reached.clear()
    with running(Application()) as neighbour:
        website = neighbour.replace("127.0.0.1", "elsewhere.test")
        for other_page in (neighbour, website, "data:text/html,<body>"):
            page.goto(other_page)
            assert not page.evaluate(OPEN_WEBSOCKET, site.address)
            page.evaluate(SEND_THE_REST, site.address)

        rebound = site.address.replace("127.0.0.1", "elsewhere.test")
        assert page.goto(rebound).status == 403
        assert not page.evaluate(OPEN_WEBSOCKET, rebound)
        assert not site.reached

        context.clear_cookies()
        page.goto(website)
        page.set_content(f"<a href='{site.address}/{site.query}'>A link from a colleague</a>")
        page.get_by_role("link").click()
        page.get_by_text("Inside").wait_for()
    page.close()


@pytest.mark.parametrize(("wildcard", "own"), [("0.0.0.0", "127.0.0.1"), ("::", "[::1]")])
def test_a_server_on_every_address_prints_addresses_that_can_be_opened(wildcard, own):
    token = Token()
    here, elsewhere, *_ = announcement(wildcard, 8765, token).splitlines()
    assert here.endswith(f" http://{own}:8765/?token={token.secret}")
    assert elsewhere.endswith(f" http://{socket.gethostname()}:8765/?token={token.secret}")


def test_a_port_in_use_and_a_wrong_host_each_get_their_own_remedy():
    with listening("127.0.0.1", 0) as taken, pytest.raises(InputError, match="Choose another `port`"):
        listening(*taken.getsockname())
    with pytest.raises(InputError, match="Give `host` one of its names"):
        listening("é" * 70, 0)
