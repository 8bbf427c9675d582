// One entity's values after a tick, and its corrections in that tick.
"use strict";

class EntityPanel {
  #lives = () => [];

  constructor(match, update) {
    this.match = match;
    const input = find("#entity-id");
    input.onfocus = () => {
      input.select();
      const options = this.#lives().map((life) => new Option(life.prefab.name, life.id));
      find("#entity-ids").replaceChildren(element("select", {}, options));
    };
    input.oninput = () => update({ entity: this.#idOf(input.value.trim()) || null });
  }

  /** Returns the id that a reader means by "7", "#7", or a prefab's name: its first entity. */
  #idOf(text) {
    if (/^#?\d+$/.test(text)) return text.replace("#", "");
    return this.#lives().find((life) => life.prefab.name === text)?.id ?? text;
  }

  show({ index, entity }, chunk) {
    this.#lives = () => chunk.livesAt(index);
    if (document.activeElement !== find("#entity-id")) find("#entity-id").value = entity ?? "";
    const life = chunk.find(entity, index);
    find("#entity .hint").replaceChildren(life ? named(life.prefab.name) : "");
    const absent = entity ? "There is no such entity in this tick." : "Click an entity on the map or in the list of what happened.";
    find("#entity .body").replaceChildren(...(life ? this.#describe(life, index, chunk) : [note(absent)]));
  }

  #describe(life, index, chunk) {
    const [owner, position] = [life.owner.at(index), chunk.position(life, index)];
    const facts = [
      owner ? `Owned by player ${owner}` : "No owner",
      life.isPredicted.at(index) && "predicted",
      position && `at (${position.map((part) => part.toFixed(2)).join(", ")})`,
      life.born === index && `${this.match.isAdopted(life.id, index) ? "adopted" : "added"} in this tick`,
      life.died === index && "removed in this tick",
    ];
    const corrections = chunk.corrections.filter((each) => each.index === index && each.id === life.id);
    const known = life.prefab.properties.map((property, slot) => ({ ...property, column: life.columns[slot] }))
      .filter((_, slot) => this.match.knows(life, slot, index));
    const rows = [...Map.groupBy(known, (each) => each.component)].flatMap(([component, properties]) => [
      element("tr", {}, element("th", { colSpan: 2 }, named(component))),
      ...properties.map(({ name, type, column }) => element(
        "tr",
        { className: column.lastChange(index) === index ? "value changed" : "value" },
        element("td", { title: type }, named(name)),
        cell(code(column.textAt(index))),
      )),
    ]);
    return [
      note(facts.filter(Boolean).join(", ")),
      ...corrections.map((each) => correctionElement(each, element("b", {}, "Corrected"))),
      element("table", {}, element("tbody", {}, rows)),
    ];
  }
}
