// What can be imported, and the columns that each file has.

export type ImportKind = "prices" | "costs" | "inventory";

export interface Format {
  title: string;
  effect: string;
  /** Where what was imported can be seen. */
  result: { href: string; label: string };
  columns: { name: string; meaning: string; isNeeded: boolean }[];
  example: string[];
}

const needed = (name: string, meaning: string) => ({ name, meaning, isNeeded: true });
const optional = (name: string, meaning: string) => ({ name, meaning, isNeeded: false });

export const FORMATS: Record<ImportKind, Format> = {
  prices: {
    title: "Prices",
    effect: "Each row sets one price of an offer. An offer that does not exist is made.",
    result: { href: "/offers", label: "See the offers" },
    columns: [
      needed("offer", "Its name, such as h100."),
      needed("price", "For a GPU-hour, or for one unit of a meter."),
      optional(
        "item",
        "On demand unless given. Or a term: 3d, 7d, 30d, monthly. Or a meter: storage, egress, address, vcpu, ram.",
      ),
      optional("gpu_model", "Needed for a new offer."),
      optional("unit", "What the price is for, such as GB. It is checked against the item."),
      optional("included", "A meter’s free units in each month."),
      optional("lot", "Whole GPUs are sold in multiples of this."),
      optional("effective", "When the price begins. Now unless given."),
    ],
    example: [
      "offer,gpu_model,item,price,included",
      "h200,H200,on demand,3.20,",
      "h200,H200,7d,2.90,",
      "h200,H200,monthly,2.50,",
      "h200,H200,storage,0.10,100",
    ],
  },
  costs: {
    title: "Costs",
    effect: "Each row is one of the saved costs that the economics start from.",
    result: { href: "/economics", label: "See the economics" },
    columns: [
      needed("name", "What it is, such as Colocation."),
      needed(
        "category",
        "One of capital, facility, network, storage, software, staff, support, finance and variable.",
      ),
      needed(
        "amount",
        "For a month. For capital, the price paid. For variable, the cost of a billable GPU-hour.",
      ),
      optional("life_months", "For capital: 48 unless given."),
      optional("residual", "For capital: what it is worth at the end, such as 10%."),
    ],
    example: [
      "name,category,amount,life_months,residual",
      "Switches,capital,60000,60,10%",
      "Colocation,facility,6500,,",
      "Transit,network,1200,,",
      "Power,variable,0.12,,",
    ],
  },
  inventory: {
    title: "Inventory",
    effect: "Each row is a server that has been delivered, whether or not its node has joined.",
    result: { href: "/capacity?tab=inventory", label: "See the inventory" },
    columns: [
      needed("name", "The name that its node has, or will have."),
      needed("gpu_model", "Such as H100."),
      needed("gpus", "How many it has."),
      optional("region", "Where it stands."),
      optional("delivered", "The date, such as 2026-01-31."),
      optional("purchase_price", "It is added to the fleet’s costs as capital."),
      optional("life_months", "48 unless given."),
    ],
    example: [
      "name,gpu_model,gpus,region,delivered,purchase_price,life_months",
      "gpu-01,H100,8,eu-north,2026-01-15,240000,48",
      "gpu-02,H100,8,eu-north,2026-01-15,240000,48",
    ],
  },
};
