import { fill, h, shortcuts } from "playhall";

const TEAMS = ["Team 1", "Team 2"];

export default function mount(element, match) {
  const clock = h("progress", { keep: true, max: match.room.options.seconds });
  const double = h("input", { keep: true, type: "checkbox" });
  const open = ({ round, choice }) => match.active && round && !round.reveal && choice === null;

  async function answer(choice) {
    if (open(match.view) && (await match.act("answer", { choice, double: double.checked }))) {
      double.checked = false;
    }
  }

  function option(text, at) {
    const { round, choice } = match.view;
    const verdict = round.reveal && (round.reveal.right === at ? "right" : "wrong");
    const looks = { class: `choice-${at} ${verdict ?? ""}`, "aria-pressed": choice === at };
    return h(
      "button",
      { ...looks, disabled: !open(match.view), onclick: () => answer(at) },
      h("span", { class: "grow" }, text),
      round.reveal && h("b", verdict === "right" && "✓ ", round.reveal.votes[at]),
    );
  }

  function team(name, number) {
    const { totals, contestants, answered } = match.view;
    const members = Object.entries(contestants).filter(([, { team }]) => team === number);
    const own = contestants[match.seat]?.team === number;
    const line = ([seat, { points }]) =>
      h(
        "li",
        { class: answered.includes(+seat) ? "good" : "muted" },
        h("span", { class: "clip" }, match.name(+seat)),
        points,
      );
    return h(
      "section",
      { class: "card" },
      h("h3", h("span", name, own && " (you)"), h("b", totals[number])),
      h("ul", members.map(line)),
    );
  }

  function status({ round, choice, answered, contestants }) {
    if (!round.reveal)
      return `${answered.length} of ${Object.keys(contestants).length} have answered.`;
    if (choice === round.reveal.right) return "Right!";
    return `The answer was: ${round.choices[round.reveal.right]}.`;
  }

  function question(view) {
    const { round, rounds, contestants } = view;
    if (!round)
      return h("h2", match.room.result ? "No questions came." : "Fetching the questions…");
    const canDouble = open(view) && contestants[match.seat].can_double;
    return [
      h("p", { class: "muted" }, `Question ${round.number} of ${rounds}`),
      h("h2", round.text),
      !match.replay && clock,
      h("div", { class: "choices" }, round.choices.map(option)),
      canDouble && h("label", { class: "row" }, double, "Count this answer twice"),
      h("p", { role: "status" }, status(view)),
    ];
  }

  match.on("view", (view) => {
    const looks = `quiz stack ${match.seat === null ? "big" : ""}`;
    fill(
      element,
      h("div", { class: looks }, question(view), h("div", { class: "teams" }, TEAMS.map(team))),
    );
  });
  match.frames(() => {
    const { round } = match.view;
    clock.value = round && !round.reveal ? Math.max(0, round.deadline - match.time) : 0;
  });
  shortcuts(match.signal, Object.fromEntries([0, 1, 2, 3].map((at) => [at + 1, () => answer(at)])));
}
