// Spares axe its costly search for what lies behind a text, where that can only be its ancestors.

interface Colour {
  alpha: number;
  parseString(text: string): Colour;
}

/** `axe.commons.color`. */
export interface Colours {
  Color: new () => Colour;
  flattenColors(top: Colour, below: Colour): Colour;
  getContrast(background: Colour, text: Colour): number;
}

/**
 * Runs in the page. Gives a test that is true only of an element whose text has enough contrast
 * with every background that its ancestors could make, and that meets no other box or effect.
 */
export function plainlyLegible({ Color, flattenColors, getContrast }: Colours) {
  const ENOUGH = 4.55;
  const PLAIN = Object.entries({
    opacity: "1",
    "background-image": "none",
    "mix-blend-mode": "normal",
    "text-shadow": "none",
    "-webkit-text-stroke-width": "0px",
  });
  const parsed = new Map<string, Colour>();
  function colourOf(text: string) {
    const colour = parsed.get(text) ?? new Color().parseString(text);
    parsed.set(text, colour);
    return colour;
  }
  const boxes = [...document.querySelectorAll("html, body, body *")].flatMap((element) => {
    const style = getComputedStyle(element);
    const colour = colourOf(style.backgroundColor);
    const isUnseen = colour.alpha === 0 || style.clipPath === "inset(50%)";
    if (isUnseen || !element.checkVisibility()) return [];
    return { element, colour, rect: element.getBoundingClientRect() };
  });
  const plain = new Map<Element, boolean>();
  function isPlain(element: Element | null): boolean {
    if (!element) return true;
    if (!plain.has(element)) {
      const style = getComputedStyle(element);
      const hasNoEffect = PLAIN.every(([name, value]) => style.getPropertyValue(name) === value);
      plain.set(element, hasNoEffect && isPlain(element.parentElement));
    }
    return plain.get(element) === true;
  }
  const meet = (a: DOMRect, b: DOMRect) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const covers = (a: DOMRect, b: DOMRect) =>
    a.left <= b.left && b.right <= a.right && a.top <= b.top && b.bottom <= a.bottom;

  function isLegible(element: Element, place: DOMRect) {
    let backgrounds = [colourOf("white")];
    for (const { element: other, colour, rect } of boxes) {
      if (other.contains(element)) {
        const painted = backgrounds.map((below) => flattenColors(colour, below));
        const isCertain = other.contains(document.body) || covers(rect, place);
        backgrounds = isCertain ? painted : [...backgrounds, ...painted];
      } else if (meet(rect, place)) {
        return false;
      }
    }
    const text = colourOf(getComputedStyle(element).webkitTextFillColor);
    return backgrounds.every((background) => getContrast(background, text) >= ENOUGH);
  }

  const range = document.createRange();
  return (element: Element) => {
    const isField = element.matches("input, select, textarea");
    const texts = [...element.childNodes].filter((node) => node instanceof Text);
    const places = (isField ? [] : texts).map((text) => {
      range.selectNode(text);
      return range.getBoundingClientRect();
    });
    if (isField) places.push(element.getBoundingClientRect());
    return places.every((place) => isPlain(element) && isLegible(element, place));
  };
}
