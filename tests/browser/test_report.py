"""The page of `autogen report`, used as its reader would."""

import json
from collections import Counter

import numpy as np
import pytest
from playwright.sync_api import expect

from autogen.report import history
from autogen.report.values import as_text, form_of
from autogen.runtime import Prefab, Quaternion
from autogen.runtime.prefabs.values import slots_in
from autogen.runtime.recording.reader import Recording
from autogen.testing import Session
from tests.browser.reading import (
    click_timeline,
    drawn,
    enter,
    open_report,
    settle,
    table,
    timeline_point,
)
from tests.game.builds import build, param, prop, rpc
from tests.game.prefabs import CRATE, Transform, at
from tests.game.recorded import Match
from tests.report import skirmish
from tests.report.spiked import play

SIZE = {"width": 1300, "height": 800}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("spiked")


@pytest.fixture(scope="module")
def planted(folder):
    return play(folder, seconds=40, wolves=3)


@pytest.fixture(scope="module")
def figures(folder, planted):
    with Recording(folder / "server.rec") as recording:
        every = map(recording.figures, range(len(recording.ticks)))
        return {each.tick: each for each in every}, recording.rows


@pytest.fixture(scope="module")
def shared_page(browser, folder, planted):
    errors = []
    with browser.new_context(viewport=SIZE) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield open_report(page, folder / "server.rec")
    assert errors == []


@pytest.fixture
def report(shared_page):
    """The server's report, at its tick 100. The tests share one page, for speed."""
    page = shared_page
    page.select_option("#player", "")
    for button in "#zoom-out", "#scope [value=range]", "#grouping [value=member]":
        page.locator(button).dispatch_event("click")
    enter(page, "#tick", 100)
    return page


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    return skirmish.play(tmp_path_factory.mktemp("skirmish"))


def click(page, target):
    page.locator(target).first.click()
    settle(page)


def number(text):
    return float(text.strip(" Bms%").replace(",", ""))


def bytes_shown(page):
    """Return the bytes of each line, after checking that they add up to the total."""
    lines = {r[0].strip(): number(r[1]) for r in table(page, "#bytes tbody tr")}
    [total] = table(page, "#bytes tfoot tr")
    assert sum(lines.values()) == number(total[1])
    return lines


def bytes_in(figures, ticks):
    return sum(sum(figures[0][tick].bytes_by_row.values()) for tick in ticks)


def test_three_clicks_lead_from_a_spike_to_its_cause(report, planted, figures):
    # Ticks outnumber the points that are drawn, and the spike is one tick wide.
    peak = bytes_in(figures, [planted.tick])
    assert peak > 2 * max(bytes_in(figures, [planted.tick + n]) for n in (-1, 1))
    assert (
        len(drawn(report, "bytes")) < len(figures[0])
        and max(drawn(report, "bytes")) == peak
    )

    click_timeline(report, planted.tick, "bytes", miss=4)
    assert report.input_value("#tick") == str(planted.tick)
    lines = bytes_shown(report)
    assert next(iter(lines)) == "contents chest · Game::Chest"
    assert sum(lines.values()) == peak

    click(report, "#bytes tbody tr")
    assert report.locator("#events .event").count() == 1

    click(report, "#events .event button")
    assert report.input_value("#entity-id") == str(planted.chest)
    [(name, value)] = table(report, "#entity .changed")
    assert name == "contents" and value.endswith("(item=299, count=3)]")


def test_bytes_with_no_recent_change_lead_to_the_largest_values(report, planted):
    click_timeline(report, planted.tick, "bytes")
    click(report, "#bytes tbody tr")
    enter(report, "#tick", planted.tick + 200)
    assert report.text_content("#events h3") == "Largest values (8)"
    assert report.text_content("#events .event button") == f"chest #{planted.chest}"


def test_every_grouping_adds_up_to_all_that_was_sent(report, figures):
    by_tick, rows = figures
    counts = sum((Counter(each.bytes_by_row) for each in by_tick.values()), Counter())
    for grouping, line, belongs in [
        ("prefab", "wolf", lambda row: row.prefab == "wolf"),
        ("component", "Game::Chest", lambda row: row.component == "Game::Chest"),
        ("member", "creak RPC · chest · Game::Chest", lambda row: row.name == "creak"),
    ]:
        click(report, f"#grouping [value={grouping}]")
        lines = bytes_shown(report)
        assert sum(lines.values()) == counts.total()
        assert lines[line] == sum(n for row, n in counts.items() if belongs(rows[row]))
    click(report, "#bytes tbody tr:has-text('creak')")
    assert "creakvolume=0.5" in report.text_content("#events")


def test_dragging_zooms_in_and_selects_the_bytes(report, figures):
    report.mouse.move(*timeline_point(report, 300, "bytes"))
    report.mouse.down()
    report.mouse.move(*timeline_point(report, 500, "bytes"), steps=2)
    report.mouse.up()
    report.wait_for_selector("#zoom-out:enabled")
    settle(report)
    first, last = (int(report.get_attribute("#scrubber", n)) for n in ("min", "max"))
    ticks = list(figures[0])[first : last + 1]
    assert (ticks[0], ticks[-1]) == pytest.approx((300, 500), abs=4)
    assert drawn(report, "bytes") == [bytes_in(figures, [tick]) for tick in ticks]
    assert sum(bytes_shown(report).values()) == bytes_in(figures, ticks)


def test_the_timeline_names_the_worst_player_and_shows_each(report, figures):
    def worst_loss(tick):
        return max((each.loss for each in figures[0][tick].players), default=0)

    tick = max(figures[0], key=worst_loss)
    enter(report, "#tick", tick)
    for player, choose in [
        (3, lambda: report.click("#readout-loss button")),
        (2, lambda: report.select_option("#player", "2")),
    ]:
        choose(), settle(report)
        before, now = (figures[0][t].players[player - 1] for t in (tick - 1, tick))
        shown = map(number, report.locator(".readout output").all_text_contents())
        sent = now.bytes_sent - before.bytes_sent
        wanted = [sent, now.round_trip * 1000, now.loss * 100, 0]
        assert list(shown) == pytest.approx(wanted, abs=0.051)
        assert any(drawn(report, "loss")) == (player == 3)


def test_the_map_follows_the_scrubber_and_picks_entities(report, folder):
    report.locator("#scrubber").fill("700")
    settle(report)
    click(report, "#fit")
    with Recording(folder / "server.rec") as recording:
        scene = recording.scene_at(700)
    places = {id: scene.position(each)[:2] for id, each in scene.entities.items()}
    points, box = (
        np.array([*places.values()]),
        report.locator("#map canvas").bounding_box(),
    )
    size = np.array([box["width"], box["height"]])
    scale = 0.85 * min(size / np.ptp(points, axis=0))
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    for id in 1, 5:
        x, y = size / 2 + (places[id] - middle) * scale * (1, -1)
        report.mouse.click(box["x"] + x, box["y"] + y), settle(report)
        assert report.input_value("#entity-id") == str(id)
        assert "at ({:.2f}, {:.2f}".format(*places[id]) in report.inner_text("#entity")
    report.click("#play")
    expect(report.locator("#scrubber")).not_to_have_value("700")
    click(report, "#play")
    assert report.text_content("#play") == "Play"


def test_a_part_of_a_clients_recording_shows_a_correction(new_page, folder, planted):
    with Recording(folder / "client.rec") as recording:
        every = map(recording.figures, range(len(recording.ticks)))
        _, second = (each for each in every if each.corrections)
    [(_, predicted, actual)] = second.corrections[0].differences
    assert actual.y - predicted.y == pytest.approx(2, abs=0.01)
    page = new_page(viewport=SIZE, color_scheme="dark")
    open_report(page, folder / "client.rec", "--from", "12", "--to", "0:22")
    assert "0:12 to 0:22 · 301 ticks" in page.text_content("#summary")
    assert page.text_content("#summary").endswith(" 1 correction")
    click_timeline(page, second.tick, "corrections", miss=-3)
    click(page, "#events .correction button")
    assert table(page, "#entity .correction tr")[1:] == [
        ["Predicted", str(tuple(predicted))],
        ["Server", str(tuple(actual))],
    ]
    assert "velocity" in dict(table(page, "#entity .value"))
    enter(page, "#entity-id", planted.player + 1)
    assert "Owned by player 2" in page.text_content("#entity")
    assert "velocity" not in dict(table(page, "#entity .value"))


def test_a_value_that_is_sent_again_has_not_changed_again(page, events):
    open_report(page, events.folder / "server.rec")
    click_timeline(page, events.written, "bytes")
    enter(page, "#entity-id", events.ship)
    enter(page, "#tick", events.written)
    assert dict(table(page, "#entity .changed"))["motto"] == "'Onwards'"
    # It is in every packet until the client's acknowledgement arrives.
    enter(page, "#tick", events.written + 2)
    assert list(dict(table(page, "#entity .changed"))) == ["translation"]
    click(page, "#bytes tbody tr:has-text('motto')")
    assert "motto 2 ticks earlier" in page.text_content("#events")


def test_a_spike_of_spawns_leads_to_the_spawns(page, events):
    open_report(page, events.folder / "server.rec")
    click_timeline(page, events.spawned, "bytes")
    assert next(iter(bytes_shown(page))).startswith("translation rock")
    click(page, "#bytes tbody tr")
    assert page.locator("#events h3").first.text_content() == "Added lately (20)"
    # Spawns must not hide a change that came after them.
    enter(page, "#tick", events.pushed)
    headings = page.locator("#events h3").all_text_contents()
    assert headings == ["Latest changes (20)", "Added lately (20)"]


def test_a_predicted_spawn_stays_one_entity_when_it_gets_its_id(page, events):
    open_report(page, events.folder / "client.rec")
    enter(page, "#tick", events.fired)
    click(page, "#events .event button:has-text('rocket')")
    assert page.input_value("#entity-id") == str(events.temporary_id)
    enter(page, "#tick", events.adopted)
    assert page.locator("#events h3").all_text_contents() == ["Adopted (1)"]
    assert page.input_value("#entity-id") == str(events.rocket)
    assert "adopted in this tick" in page.text_content("#entity")
    click(page, "#back")
    assert page.input_value("#entity-id") == str(events.temporary_id)


def test_an_entity_is_chosen_by_its_prefab_or_by_its_id_as_shown(report, planted):
    enter(report, "#entity-id", "wolf")
    assert report.text_content("#entity .hint") == "wolf"
    enter(report, "#entity-id", f"#{planted.chest}")
    assert report.text_content("#entity .hint") == "chest"


def test_after_the_last_correction_the_next_is_the_first(report, figures):
    def corrections(tick):
        return sum(player.corrections for player in figures[0][tick].players)

    enter(report, "#tick", max(figures[0]))
    assert report.is_enabled("#next-correction")
    click(report, "#next-correction")
    assert report.input_value("#tick") == str(next(filter(corrections, figures[0])))


def test_what_a_game_says_stays_text_and_nothing_is_fetched(new_page, tmp_path):
    markup = "</script><!--<img src=x onerror=alert(1)><b>&amp;$style"
    odd = "\u202e\u2028é😀"
    game = build(
        Sign=prop("Words", "string")
        + prop("Big", "uint64")
        + prop("Low", "int64")
        + prop("Fine", "double")
        + prop("Tenth")
        + rpc("Say", param("Words", "string"), source="Authority", to="Client")
    )
    prefab, file = (
        Prefab(markup + odd, game.Sign),
        tmp_path / f"<img src=x>&lt;{odd}.rec",
    )
    with Session([prefab], record=file) as session:
        session.connect()
        sign = session.server.spawn(prefab).get(game.Sign).controller
        sign.words, sign.big, sign.low = markup + odd + "\0", 2**64 - 2, 1 - 2**63
        sign.fine, sign.tenth = 0.1 + 0.2, 0.1
        sign.say(markup)
        session.step(3)
    page, requests, messages = new_page(viewport=SIZE), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: messages.append(message.text))
    open_report(page, file)
    assert page.title() == page.text_content("h1") == file.name
    assert f"saywords={markup!r}" in page.text_content("#events")
    click(page, "#events .event button")
    assert dict(table(page, "#entity .value")) == {
        "words": f"'{markup}\\u202e\\u2028é😀\\x00'",
        "big": "18446744073709551614",
        "low": "-9223372036854775807",
        "fine": "0.30000000000000004",
        "tenth": "0.1",
    }
    for panel in "#bytes", "#events", "#entity", "#legend":
        assert prefab.name in page.text_content(panel)
    assert page.locator("img").count() == 0
    assert (requests, messages) == ([page.url], [])

    # Even markup that did get in could neither run nor fetch.
    refused = """async () => {
        const blocked = new Promise((done) => (document.onsecuritypolicyviolation = done));
        fetch("data:,").catch(() => {});
        const { effectiveDirective } = await blocked;
        document.body.append(Object.assign(document.createElement("script"), { text: "ran = 1" }));
        return [effectiveDirective, window.ran ?? 0];
    }"""
    assert page.evaluate(refused) == ["connect-src", 0]


EVERYTHING = """async () => {
    const match = await Match.open(), ticks = [];
    for (let i = 0; i <= match.last; i++) {
        const [chunk] = await match.chunksIn([i, i]);
        ticks.push(Object.fromEntries(chunk.livesAt(i).map((life) => [life.id, [
            life.prefab.name,
            life.owner.at(i),
            life.columns.filter((_, slot) => match.knows(life, slot, i)).map((c) => c.at(i)),
            chunk.position(life, i),
        ]])));
    }
    return JSON.stringify([match.chunks.length, ticks]);
}"""


@pytest.mark.parametrize("peer", ["server", "client"])
def test_the_page_has_every_value_of_every_tick(page, tmp_path, monkeypatch, peer):
    monkeypatch.setattr(history, "CHUNK_CHANGES", 1)
    monkeypatch.setattr(history, "_CHANGES_FOR_EACH_STARTING_VALUE", 0.5)
    match = Match(latency=0.03, loss=0.1)
    parent, child = (match.server.spawn(CRATE, init=at(n, 2, 1)) for n in (3, 5))
    child.get(Transform).controller.attach(parent)
    turning = parent.get(Transform).controller
    for step in range(90):
        turning.rotation, turning.scale = Quaternion.from_yaw(step / 9), 1 + step / 99
        match.step()
    match.session.close()
    (file := tmp_path / "match.rec").write_bytes(match.files[peer].getvalue())
    chunks, ticks = json.loads(open_report(page, file).evaluate(EVERYTHING))
    with Recording(file) as recording:
        assert chunks > 2 and len(ticks) == len(recording.ticks)
        scene = recording.scene_at(0)
        for index, shown in enumerate(ticks):
            if index:
                recording.advance(scene)
            entities = scene.entities.values()
            assert shown == {str(e.id): wanted(recording, scene, e) for e in entities}


def wanted(recording, scene, entity):
    layout, player, values = entity.layout, recording.header.player, []
    is_bystander = player is not None and entity.owner != player
    mask = layout.public if is_bystander else recording.header.audiences[layout]
    for slot in slots_in(mask):
        kind, value = layout.properties[slot].type, entity.values[slot]
        form = form_of(kind)
        values.append(
            np.array(value, form.dtype, ndmin=1).tolist()
            if form
            else as_text(kind, value)
        )
    position = scene.position(entity)
    position = position and pytest.approx(list(position), abs=1e-4)
    return [layout.name, entity.owner and str(entity.owner), values, position]
