import json
import shutil
from pathlib import Path

import numpy as np
import pydicom
import pytest
from dicom_files import write_dicom
from PIL import Image
from playwright.sync_api import expect
from reviewing import spot, until

import dentometry
from dentometry.samples import SAMPLES

OUT = Path("dentometry-results")


def saved(name="ceph.dcm"):
    return dentometry.load(OUT / f"{name}.json")


def value(page, key):
    return page.locator(f'[data-measure="{key}"] b')


def take(page, label, dx, dy):
    x, y = spot(page, label)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + dx, y + dy, steps=4)


def done(page):
    expect(page.locator("#saved")).to_have_text("Saved")


def drag(page, label, dx, dy):
    take(page, label, dx, dy)
    page.mouse.up()
    done(page)


def click_pixel(page, x, y, width):
    """On that pixel of an image so wide, going by where the browser has painted it."""
    box = page.locator("#radiograph").bounding_box()
    zoom = box["width"] / width
    page.mouse.click(box["x"] + (x + 0.5) * zoom, box["y"] + (y + 0.5) * zoom)


def export(page, output):
    page.click("#export")
    with page.expect_download() as download:
        page.click(f"[data-export={output}]")
    return Path(download.value.path()), download.value.suggested_filename


def test_open_drag_see_the_measure_change_reload_and_export(start, visit):
    page = visit(start("scans/ceph.dcm"))
    before, anb = saved(), value(page, "ANB")
    expect(anb).to_have_text(f"{before.measures['ANB'].value:.1f}°")
    take(page, "A", 25, 0)
    expect(anb).not_to_have_text(f"{before.measures['ANB'].value:.1f}°")
    expect(page.locator("#magnifier")).to_be_visible()
    expect(page.locator("#prompt")).to_contain_text("The deepest point of the maxilla")
    assert saved() == before
    page.mouse.up()
    done(page)

    zoom = page.locator("#radiograph").bounding_box()["width"] / before.image.width
    shift = saved().landmarks["A"].point - before.landmarks["A"].point
    assert shift == pytest.approx((25 / zoom, 0), abs=0.1)
    page.reload()
    corrected = saved().measures["ANB"].value
    expect(anb).to_have_text(f"{corrected:.1f}°")
    expect(page.locator(".case .pill")).to_have_text("Corrected")
    assert f'"ANB",{round(corrected, 3)},' in export(page, "csv")[0].read_text()
    pdf, name = export(page, "pdf")
    assert (pdf.read_bytes()[:5], name) == (b"%PDF-", "ceph.dcm.pdf")

    draft = pydicom.dcmread(export(page, "sr")[0])
    page.click("#approve")
    page.get_by_label("Your name").fill("Dr Ng")
    page.keyboard.press("Enter")
    expect(page.locator("#state")).to_have_text("Approved")
    final = pydicom.dcmread(export(page, "sr")[0])
    assert (draft.VerificationFlag, final.VerificationFlag) == ("UNVERIFIED", "VERIFIED")
    assert draft.SOPInstanceUID in str(final.PredecessorDocumentsSequence[0])
    approved = saved()
    take(page, "B", 20, 0)
    page.mouse.up()
    expect(page.locator("#toast")).to_contain_text("Reopen")
    assert saved() == approved


@pytest.mark.parametrize("name", ["ceph.dcm", "periapical.dcm"])
def test_what_is_redrawn_in_parts_equals_the_page_drawn_afresh(start, visit, name):
    page = visit(start(f"scans/{name}"))
    label = page.locator('[data-point="A"], [data-point$="BL-m"]').first.get_attribute("data-point")

    def drawn():
        return page.inner_html("#panel"), page.inner_html("#overlay")

    before = drawn()
    drag(page, label, 20, 60)
    page.click("#zoom-in")
    drag(page, label, -5, 10)
    page.keyboard.press("Escape")
    page.click("#fit")
    fresh = page.context.new_page()
    fresh.goto(page.url)
    until(lambda: drawn() == (fresh.inner_html("#panel"), fresh.inner_html("#overlay")), 20)
    assert all(old != new for old, new in zip(before, drawn(), strict=True))


def test_a_choice_that_was_not_saved_is_not_left_showing(start, visit):
    review = start("scans/periapical.dcm")
    page, view = visit(review), review.open("periapical.dcm")
    expect(page.locator("#panel")).to_contain_text("Patient, from")
    review.edit(view, op="approve", by="Dr Ng")
    review.edit(review.open("periapical.dcm"), op="reopen")
    page.select_option("#fdi-0", "11")
    expect(page.locator("#toast")).to_contain_text("another tab")
    expect(page.locator("#fdi-0")).to_have_value(str(view["teeth"][0]["fdi"]))


def test_the_keyboard_alone_corrects_and_takes_back(start, visit):
    page = visit(start("scans/ceph.dcm"))
    before = saved()
    vaguest = sorted(before.landmarks, key=lambda name: -before.landmarks[name].region.radii[0])
    for name in vaguest[:2]:
        page.keyboard.press("Tab")
        expect(page.locator("#prompt .key")).to_have_text(name)

    def shift():
        point = saved().landmarks.get(name)
        return point and (point.point - before.landmarks[name].point).round(6).tolist()

    for keys, expected in (
        (["ArrowRight"] * 7 + ["Shift+ArrowUp"], [7, -10]),
        (["Control+z"], [0, 0]),
        (["Control+y"], [7, -10]),
        (["Delete"], None),
        (["Control+z"], [7, -10]),
        (["r"], [0, 0]),
    ):
        for key in keys:
            page.keyboard.press(key)
        until(lambda expected=expected: shift() == expected)
        done(page)
    assert saved().landmarks == before.landmarks


def test_looking_changes_nothing(start, visit):
    page = visit(start("scans/ceph.dcm"))
    before, was = saved(), np.array([spot(page, "S"), spot(page, "Me")])
    page.mouse.click(*was[0])
    page.mouse.wheel(0, -200)
    until(lambda: spot(page, "Me")[1] > was[1, 1] + 100)
    assert spot(page, "S") == pytest.approx(was[0], abs=1.5)
    take(page, "S", 30, 30)
    page.keyboard.press("Escape")
    page.mouse.up()
    page.click("#invert")
    assert "invert(1)" in page.locator("#radiograph").evaluate("e => getComputedStyle(e).filter")
    lines = page.locator("#overlay .line").count()
    page.select_option("#analysis", "Tweed")
    expect(page.locator("[data-measure]")).to_have_count(3)
    assert page.locator("#overlay .line").count() < lines
    page.click("#show-scores")
    expect(page.locator("#score-map")).to_be_visible()
    assert saved() == before


def test_a_second_tab_cannot_overwrite_the_first(start, visit):
    review = start("scans/ceph.dcm")
    first, second = visit(review), visit(review)
    drag(first, "A", 20, 0)
    kept = saved()
    take(second, "A", -20, 0)
    second.mouse.up()
    expect(second.locator("#toast")).to_contain_text("another tab")
    expect(value(second, "ANB")).to_have_text(value(first, "ANB").inner_text())
    assert saved() == kept

    review.process.kill()
    take(first, "B", 20, 0)
    first.mouse.up()
    expect(first.locator("#saved")).to_have_text("Not saved")


def test_dropped_files_and_folders_are_analysed_and_names_stay_text(start, visit):
    page = visit(start(), is_empty=True)
    name = "<img src=x onerror=alert(1)>"
    write_dicom(Path("named"), dentometry.read(SAMPLES["ceph"]).pixels, PatientName=name)
    data = {"items": [], "files": [str(Path(p).absolute()) for p in ("named", "scans")]}
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        event = {"type": step, "x": 700, "y": 400, "data": data | {"dragOperationsMask": 1}}
        session.send("Input.dispatchDragEvent", event)
    expect(page.locator(".case .pill")).to_have_text(["New"] * 3)
    expect(page.locator("#title")).to_contain_text("<img src")
    assert page.locator("img[src=x]").count() == 0
    assert saved("scans/periapical.dcm").kind == "periapical"


def test_a_refused_image_is_traced_by_hand_with_a_ruler(start, visit, scans):
    Image.new("L", (1000, 1000), 90).save(scans / "flat.png")
    page = visit(start("scans/flat.png"))
    page.get_by_text("As a periapical").click()
    page.get_by_text("Stop tracing").click()
    page.get_by_text("As a cephalogram").click()
    places = {"S": (300, 300), "N": (630, 300), "Or": None, "Po": None, "A": (630, 600)}
    for name, at in places.items():
        expect(page.locator("#prompt .key")).to_have_text(name)
        click_pixel(page, *at, 1000) if at else page.get_by_text("Skip").click()
    expect(page.locator("#prompt .key")).to_have_text("B")
    page.click("#ruler")
    for y in (100, 600):
        click_pixel(page, 900, y, 1000)
    page.get_by_label("Distance between").fill("100,0")
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_have_count(0)
    page.click("#tab-details")
    page.fill("#name", "Иван Петров")
    page.fill("#age", "12,5")
    page.keyboard.press("Tab")
    page.select_option("#sex", "male")
    until(lambda: saved("flat.png").patient.sex)

    result = saved("flat.png")
    assert result.landmarks["N"].point == pytest.approx((630, 300), abs=1.6)
    assert result.measures["SNA"].value == pytest.approx(90, abs=0.6)
    assert result.image.spacing_mm == pytest.approx((0.2, 0.2), rel=0.01)
    assert (result.patient.age, result.image.spacing_source) == (12.5, "ruler")
    assert json.loads((OUT / "flat.png.patient.json").read_bytes())["name"] == "Иван Петров"


def test_teeth_and_findings_are_edited_and_make_one_mouth(start, visit, scans):
    pixels = dentometry.read(SAMPLES["periapical"]).pixels
    Image.fromarray(pixels[:, ::-1]).save(scans / "other.png")
    page = visit(start("scans/periapical.dcm", "scans/other.png"))
    page.locator(".case", has_text="periapical.dcm").click()
    expect(page.locator("#title")).to_have_text("periapical.dcm")
    first, *others = saved("periapical.dcm").teeth
    card = page.locator(f'[data-tooth="{first.fdi}"]')
    drag(page, f"{first.fdi} BL-m", 0, 70)
    loss = saved("periapical.dcm").teeth[0].sites["mesial"].bone_loss_pct
    assert loss > 15
    card.get_by_title("Swap mesial and distal").click()
    expect(card.locator("[data-site=distal]")).to_contain_text(f"{loss:.1f}%")
    card.get_by_title("Delete the tooth").click()
    expect(page.locator(".tooth")).to_have_count(len(others))

    width = pixels.shape[1]
    page.get_by_text("Add tooth").click()
    for y in (60, 600):
        click_pixel(page, 90, y, width)
    page.select_option("[name=fdi]", "33")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#prompt .key")).to_have_text("33 CEJ-m")
    page.get_by_text("Add widened ligament").click()
    for corner in (200, 300):
        click_pixel(page, corner, corner, width)
    expect(page.get_by_title("Delete the finding")).to_have_count(1)
    page.get_by_text("Other side").click()
    page.select_option("#numbering", "universal")
    expect(page.locator('[data-tooth="#27"]')).to_be_visible()
    result = saved("periapical.dcm")
    assert (result.teeth[0].fdi, result.findings[0].kind) == (43, "PLS")

    page.get_by_text("Add images…").click()
    page.locator("dialog").get_by_label("other.png").check()
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#panel")).to_contain_text("Patient, from 2 images")
    page.get_by_text("Mouth chart").click()
    expect(page.locator("dialog .figure")).to_contain_text("#27")


def test_practice_hides_the_model_until_the_student_asks_and_saves_nothing(start, visit):
    page = visit(start("scans/ceph.dcm"))
    before = saved()
    page.click("#practice")
    expect(page.locator("#overlay :is(.dot, .ellipse, .line), [data-measure]")).to_have_count(0)
    for name, off in (("S", 0), ("N", 50)):
        expect(page.locator("#prompt .key")).to_have_text(name)
        x, y = before.landmarks[name].point
        click_pixel(page, x, y + off, before.image.width)
    page.get_by_text("Show my errors").click()
    expect(page.locator("#panel")).to_contain_text("1 of 2 within the 95% region")
    error = page.locator(".point.beyond .status").inner_text()
    assert float(error.removesuffix(" mm")) == pytest.approx(10, abs=0.3)
    expect(page.locator("#overlay .ellipse")).to_have_count(2)
    assert saved() == before


def test_two_cases_are_compared_with_their_corrections(start, visit, scans):
    shutil.copy(scans / "ceph.dcm", scans / "later.dcm")
    page = visit(start("scans/ceph.dcm", "scans/later.dcm"))
    drag(page, "Pog", 40, 0)
    page.click("#compare")
    page.locator("dialog select").first.select_option(label="later.dcm")
    expect(page.locator("dialog .figure")).to_have_count(3)
    expect(page.locator("dialog .flagged", has_text="Pog").first).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="PDF").click()
    assert Path(download.value.path()).read_bytes().startswith(b"%PDF-")


def test_quick_keys_reach_the_right_point_and_a_refusal_is_shown(start, visit):
    page = visit(start("scans/ceph.dcm"))
    before = saved().landmarks
    for key in ["Tab", "ArrowRight"] * 4:
        page.keyboard.press(key)
    take(page, "Prn", 30, 0)
    page.mouse.up()
    page.keyboard.press("Control+z")
    expect(page.locator("#redo")).to_be_enabled()
    shifts = [
        (point.point - before[name].point).round(6) for name, point in saved().landmarks.items()
    ]
    assert [shift.tolist() for shift in shifts if shift.any()] == [[1, 0]] * 4

    page.click("#tab-details")
    page.fill("#spacing", "5")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("S–N")


def test_what_was_begun_on_one_case_never_lands_on_the_next(start, visit):
    page = visit(start("scans"))
    first = page.locator("#title").inner_text()
    other = page.locator(".case[aria-current=false]")
    page.click("#tab-details")
    page.fill("#name", "Ann")
    other.dispatch_event("click")
    expect(page.locator(".case", has_text=first)).to_contain_text("Ann")
    assert [path.name for path in OUT.glob("*.patient.json")] == [f"{first}.patient.json"]
    page.click("#approve")
    other.dispatch_event("click")
    expect(page.locator("dialog")).to_have_count(0)


def test_a_turned_cephalogram_is_shown_upright_and_nudged_as_it_is_seen(start, visit, scans):
    Image.fromarray(np.rot90(dentometry.read(SAMPLES["ceph"]).pixels)).save(scans / "turned.png")
    page = visit(start("scans/turned.png"))
    x, y = spot(page, "Prn")
    assert spot(page, "Me")[1] > y + 100 > spot(page, "N")[1] + 200
    page.mouse.click(x, y)
    page.keyboard.press("Shift+ArrowDown")
    done(page)
    assert spot(page, "Prn") == pytest.approx((x, y + 9), abs=2.5)


def test_a_new_apex_is_asked_for_and_tab_never_arms_a_missing_point(start, visit):
    page = visit(start("scans/periapical.dcm"))
    teeth = saved("periapical.dcm").teeth
    index, molar = next((index, tooth) for index, tooth in enumerate(teeth) if tooth.roots == 2)
    page.select_option(f"#roots-{index}", "1")
    expect(page.locator("#prompt")).to_contain_text(f"{molar.fdi} RL-c")
    page.keyboard.press("Escape")
    for _ in range(40):
        page.keyboard.press("Tab")
        assert "Click to place it" not in page.locator("#prompt").inner_text()
