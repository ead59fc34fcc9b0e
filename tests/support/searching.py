"""Searching through the API as a person would."""

SESSIONS = "/api/v1/sessions/"


def start(client, **query):
    response = client.post(SESSIONS, query)
    assert response.status_code == 201, response.json()
    return response.json()


def send(client, state, marks, **more):
    body = {"round": state["round"], "marks": [{"image": image, "mark": mark} for image, mark in marks.items()]}
    return client.post(f"{SESSIONS}{state['id']}/rounds/", body | more)


def answer(client, state, marks, **more):
    response = send(client, state, marks, **more)
    assert response.status_code == 200, response.json()
    return response.json()


def ids_of(state):
    return [hit["id"] for hit in state["page"]]


def honest(state, wanted):
    return {image: "yes" if image in wanted else "no" for image in ids_of(state)}


def search_for(client, wanted, example=0, rounds=3, **query):
    """Starts from one of the wanted images and marks every page truthfully. Returns the last state."""
    state = start(client, **{"examples": [wanted[example]], "page_size": 15} | query)
    for _ in range(rounds):
        state = answer(client, state, honest(state, wanted))
    return state
