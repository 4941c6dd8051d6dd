import pytest

from tests.support.team import Team


@pytest.fixture
def team(app, tmp_path, request):
    team = Team(app, tmp_path)
    yield team
    print(f"\n{request.node.name}: {team.actions} actions")
