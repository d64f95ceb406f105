// The item browser. Its selection is the page's query string, so Back and links restore it.
const PAGE_SIZE = 20;
const ANY = "any";
const tests = JSON.parse(document.getElementById("item-data").textContent);
const form = document.getElementById("filters");
const moreButton = document.getElementById("more");
const collator = new Intl.Collator("en", { numeric: true });
let shownCount = PAGE_SIZE;

const listDistinct = (values) => [...new Set(values)];

function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Add a filter to the form, and return its value.
function addFilter(name, values) {
  const requested = new URLSearchParams(location.search).get(name);
  const select = createElement("select", { name }, ...values.map((value) => new Option(value, value)));
  select.value = values.includes(requested) ? requested : values[0];
  form.append(createElement("label", {}, name, select));
  return select.value;
}

function createCard(item, setting) {
  const formatAnswer = (yes) => (yes ? "yes" : "no");
  const createLine = (className, text) => createElement("p", { className }, text);
  const image = createElement("img", { src: item.image, alt: `${item.id}: ${item.sentence}` });
  return createElement(
    "article",
    { className: "card" },
    createElement("button", { className: "zoom", type: "button", title: "Enlarge" }, image),
    createLine("id", item.id),
    createLine("sentence", item.sentence),
    createLine("truth", `truth: ${formatAnswer(item.truth)}`),
    ...Object.entries(item.answers[setting]).map(([model, [yes, probability]]) => {
      const [mark, className] = yes === item.truth ? ["✓", "right"] : ["✗", "wrong"];
      return createLine(className, `${mark} ${model}: ${formatAnswer(yes)} (${probability.toFixed(2)})`);
    }),
  );
}

function renderItems() {
  form.replaceChildren();
  const test = tests[addFilter("test", Object.keys(tests))];
  let groups = test.groups;
  for (const name of Object.keys(groups[0].filters)) {
    const values = listDistinct(groups.map((group) => group.filters[name]));
    const isLabel = !["setting", "outcome"].includes(name);
    const value = addFilter(name, isLabel ? [ANY, ...values.sort(collator.compare)] : values);
    groups = groups.filter((group) => (isLabel && value === ANY) || group.filters[name] === value);
  }
  const indices = groups.flatMap((group) => group.items).sort((a, b) => a - b);
  const count = groups.reduce((sum, group) => sum + group.count, 0);
  const cards = indices.slice(0, shownCount).map((index) => createCard(test.items[index], form.setting.value));
  document.getElementById("count").textContent =
    `${count.toLocaleString("en")} items match; this page holds ${indices.length} of them.`;
  document.getElementById("cards").replaceChildren(...cards);
  moreButton.hidden = indices.length <= shownCount;
}

form.addEventListener("change", ({ target }) => {
  history.pushState(null, "", `?${new URLSearchParams(new FormData(form))}#items`);
  shownCount = PAGE_SIZE;
  renderItems();
  form[target.name].focus();
});
moreButton.addEventListener("click", () => {
  shownCount += PAGE_SIZE;
  renderItems();
});
addEventListener("popstate", renderItems);
renderItems();
