// The dot that ties a name to its colour in a chart.

export function Swatch({ colour }: { colour: string }) {
  const style = { color: `var(--mantine-color-${colour})`, width: 8, height: 8, marginRight: 2 };
  return <span className="dot" style={style} />;
}
