import openai
import pytest

from tests.scripted import call


@pytest.fixture
def client(shared_site):
    with openai.OpenAI(base_url=f"{shared_site.url}/v1", api_key=shared_site.token) as client:
        yield client


@pytest.fixture(params=["whole", "streamed"])
def complete(request, client):
    def answer(*messages):
        messages = [{"role": "user", "content": m} if isinstance(m, str) else m for m in messages]
        given = {"model": "steadyhand", "messages": messages}
        if request.param == "whole":
            whole = client.chat.completions.create(**given)
        else:
            usage = {"include_usage": True}
            with client.chat.completions.stream(**given, stream_options=usage) as stream:
                whole = stream.get_final_completion()
        assert whole.choices[0].finish_reason == "stop" and whole.usage.total_tokens > 0
        return whole.choices[0].message.content

    return answer


def test_the_model_is_listed_for_a_valid_key(client):
    assert [model.id for model in client.models.list()] == ["steadyhand"]
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").models.list()


def test_the_clients_history_reaches_the_model(complete, shared_site):
    shared_site.model.play("You like oolong.")
    parts = {"role": "user", "content": [{"type": "text", "text": "What do I like?"}]}
    answer = complete("I like oolong.", {"role": "assistant", "content": "Good choice."}, parts)
    assert answer == "You like oolong." and "Good choice." in shared_site.model.sent


def test_an_answer_that_fails_the_check_is_never_sent(complete, shared_site):
    shared_site.model.play("I have added the todo.", then="I have not added anything.")
    assert "I have added" not in complete("Add a todo to buy milk")


def test_a_waiting_write_answers_with_a_link(complete, shared_site):
    shared_site.model.play([call("add_todo", title="买牛奶", date="2031-05-06")])
    answer = complete("加一条待办：买牛奶")
    waiting = shared_site.client().get("/api/pending").json()[-1]
    assert answer.endswith(f"确认：{shared_site.url}/#approve={waiting['id']}")


def test_a_failure_is_raised_and_not_run_again(complete, shared_site):
    shared_site.model.play()
    with pytest.raises(openai.APIError, match="no more replies"):
        complete("Hi")
    assert len(shared_site.model.requests) == 1


def test_a_faulty_conversation_is_refused(complete):
    path = {"type": "image_url", "image_url": {"url": __file__}}
    for messages in (
        [{"role": "assistant", "content": "Hi"}],
        [{"role": "narrator", "content": "Hi"}, "Hi"],
        [{"role": "user", "content": [{"type": "text", "text": "Look"}, path]}],
    ):
        with pytest.raises(openai.BadRequestError):
            complete(*messages)
