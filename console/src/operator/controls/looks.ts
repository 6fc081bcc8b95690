// The looks of buttons in a panel's heading.

export const PANEL_BUTTON = { variant: "default", size: "xs" } as const;

/** For the form that changes what the panel shows. */
export const CHANGE = { ...PANEL_BUTTON, label: "Change", submitLabel: "Save" } as const;
