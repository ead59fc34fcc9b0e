"""Running a campaign through the API as a script would."""

CAMPAIGNS = "/api/v1/campaigns/"


def start(client, labels, **more):
    """Returns the campaign's address."""
    return _created(client.post(CAMPAIGNS, {"labels": labels} | more))


def start_audit(client, **body):
    return _created(client.post(f"{CAMPAIGNS}audits/", body))


def _created(response):
    assert response.status_code == 201, response.json()
    return f"{CAMPAIGNS}{response.json()['id']}/"


def listed(answers):
    return [{"image": image, "answer": word} for image, word in answers.items()]


def send(client, url, answers, **more):
    return client.post(f"{url}answers/", {"answers": listed(answers)} | more)


def answer_grid(client, url, say, size=12):
    """`say(image)` is the answer. Returns the images that were asked about."""
    state = client.post(f"{url}grids/", {"size": size}).json()
    images = [image["id"] for image in state["images"]]
    if state["grid"]:
        response = send(client, url, {image: say(image) for image in images}, grid=state["grid"])
        assert response.status_code == 200, response.json()
    return images


def answer_all(clients, url, say):
    """In turns, until nobody is asked any more. Returns every image asked, repeats included."""
    asked = []
    while images := [image for client in clients for image in answer_grid(client, url, say)]:
        asked += images
    return asked


def labels_of(client, url):
    return {row["id"]: row for row in client.get(f"{url}labels/?page_size=1000").json()["results"]}
