
// Explains the words of the page's glossary where they stand.

/** Marks the first use in sight of each word, which then shows its meaning under the pointer, on a tap or with the focus. */
function markTerms() {
  const passages = all("main :is(p, li, figcaption, h2, h3, dt, thead th):not(.terms *)");
  for (const name of all(".terms dt")) {
    const meaning = name.nextElementSibling?.textContent ?? "";
    if (all("abbr[data-meaning]").some((mark) => mark.dataset.meaning === meaning && mark.checkVisibility())) continue;
    const word = new RegExp(`\\b${name.textContent}\\b`, "i");
    const passage = passages.find((element) => ownText(element, word) && element.checkVisibility());
    const text = passage && ownText(passage, word);
    const match = text && word.exec(text.data);
    if (!text || !match) continue;
    const range = new Range();
    range.setStart(text, match.index);
    range.setEnd(text, match.index + match[0].length);
    const mark = document.createElement("abbr");
    mark.dataset.meaning = meaning;
    mark.tabIndex = 0;
    range.surroundContents(mark);
  }
}

/**
 * Finds text that matches directly within an element, and so not within a link, a button or code.
 * @param {Element} element
 * @param {RegExp} word
 */
function ownText(element, word) {
  return [...element.childNodes].filter((node) => node instanceof Text).find((text) => word.test(text.data));
}
