// The main panel's tabs. Only the one in view is worked out.
/* global button, byId, FlameGraph, measureOf, refill, showBalance, showMpi, showSource */
/* exported Tabs */

/** @typedef {{name: string, label: string, panel: string, show: (state: State) => void}} Tab */

/** @param {State} state */
function showSummary({ profile, view }) {
  byId("text").textContent = (measureOf(profile.data, view).summary || []).join("\n");
}

class Tabs {
  /**
   * @param {Profile} profile
   * @param {Actions} actions
   */
  constructor({ data }, actions) {
    const flame = new FlameGraph(actions);
    /** @type {[offered: unknown, name: string, label: string, panel: string, show: Tab["show"]][]} */
    const all = [
      [true, "flame", "Flame graph", "flame-tab", (state) => flame.show(state)],
      [true, "inverted", "Inverted", "flame-tab", (state) => flame.show(state)],
      [!data.diff, "source", "Source", "source", showSource],
      [data.threads.length > 1, "balance", "Balance", "balance", (state) => showBalance(state, actions)],
      [data.mpi, "mpi", "MPI", "mpi", (state) => showMpi(state, actions)],
      [data.measures[0].summary, "summary", data.diff ? "Verdict" : "Summary", "text", showSummary],
    ];

    this.actions = actions;
    /** @type {Tab[]} */
    this.tabs = all.filter(([offered]) => offered)
      .map(([, name, label, panel, show]) => ({ name, label, panel, show }));
  }

  /** @param {State} state */
  show(state) {
    const current = this.tabs.find((tab) => tab.name === state.view.tab) || this.tabs[0];

    refill(byId("tabs"), this.tabs.map((tab) => {
      const choice = button(`tab-${tab.name}`, () => this.actions.openTab(tab.name), tab.label);

      choice.setAttribute("role", "tab");
      choice.setAttribute("aria-selected", String(tab === current));
      return choice;
    }));
    for (const { panel } of this.tabs) byId(panel).hidden = panel !== current.panel;
    current.show(state);
  }
}
