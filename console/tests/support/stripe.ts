// As much of Stripe as Checkout needs, on loopback. Stripe's own package signs its webhooks.
import { randomBytes } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import Stripe from "stripe";
import { listen } from "./program";

const SECRET_KEY = "sk_test_of_the_fake";
const WEBHOOK_SECRET = "whsec_of_the_fake";

const ITEM = "line_items[0]";
const FORM = {
  mode: /^payment$/,
  client_reference_id: /^\S+$/,
  success_url: /^http:\/\/127\.0\.0\.1:/,
  cancel_url: /^http:\/\/127\.0\.0\.1:/,
  [`${ITEM}[quantity]`]: /^1$/,
  [`${ITEM}[price_data][currency]`]: /^[a-z]{3}$/,
  [`${ITEM}[price_data][unit_amount]`]: /^[1-9]\d*$/,
  [`${ITEM}[price_data][product_data][name]`]: /\S/,
};

const idOf = (kind: string) => `${kind}_${randomBytes(12).toString("hex")}`;

function refuse(response: ServerResponse, status: number, message: string) {
  response.writeHead(status, { "Content-Type": "application/json" });
  response.end(JSON.stringify({ error: { type: "invalid_request_error", message } }));
}

export class FakeStripe {
  /** While it is set, the browser gets back before the webhook does, until `deliver` is called. */
  delaysWebhooks = false;
  private url = "";
  private cloudUrl = "";
  private readonly server = createServer((request, response) => this.serve(request, response));
  private readonly sessions = new Map<string, Record<string, string>>();
  private readonly events: string[] = [];

  /** Gives the server's settings, as lines of TOML. The webhooks go to `cloudUrl`. */
  async start(cloudUrl: string): Promise<string> {
    this.cloudUrl = cloudUrl;
    this.url = `http://127.0.0.1:${await listen(this.server)}`;
    return `stripe.secret_key = "${SECRET_KEY}"
            stripe.webhook_secret = "${WEBHOOK_SECRET}"
            stripe.api_url = "${this.url}"`;
  }

  stop() {
    this.server.close();
    this.server.closeAllConnections();
  }

  /** Sends every event so far, whether or not it was sent before, as Stripe may. */
  async deliver() {
    for (const payload of this.events) {
      const signature = Stripe.webhooks.generateTestHeaderString({
        payload,
        secret: WEBHOOK_SECRET,
      });
      const reply = await fetch(`${this.cloudUrl}/v1/stripe/webhook`, {
        method: "POST",
        headers: { "Content-Type": "application/json", "Stripe-Signature": signature },
        body: payload,
      });
      if (!reply.ok) throw new Error(`The webhook was refused: ${await reply.text()}`);
    }
  }

  private async serve(request: IncomingMessage, response: ServerResponse) {
    const route = `${request.method} ${request.url}`;
    if (route === "POST /v1/checkout/sessions") return this.open(request, response);
    const [, id = "", action] = /^\w+ \/pay\/(\w+)(\/cancel)?$/.exec(route) ?? [];
    const form = this.sessions.get(id);
    if (!form) return refuse(response, 404, `Unrecognized request URL (${route})`);
    if (action) return response.writeHead(303, { Location: form.cancel_url }).end();

    const amount_total = Number(form[`${ITEM}[price_data][unit_amount]`]);
    const currency = form[`${ITEM}[price_data][currency]`];
    if (request.method === "GET") {
      return response.setHeader("Content-Type", "text/html").end(
        `<!doctype html><title>Checkout</title><h1>${amount_total} ${currency}</h1>
         <form method="post"><button>Pay</button></form> <a href="/pay/${id}/cancel">Back</a>`,
      );
    }
    const object = {
      id,
      object: "checkout.session",
      client_reference_id: form.client_reference_id,
      payment_status: "paid",
      payment_intent: idOf("pi"),
      amount_total,
      currency,
    };
    const created = Math.floor(Date.now() / 1000);
    const type = "checkout.session.completed";
    this.events.push(
      JSON.stringify({ id: idOf("evt"), object: "event", created, type, data: { object } }),
    );
    if (!this.delaysWebhooks) await this.deliver();
    response.writeHead(303, { Location: form.success_url }).end();
  }

  private async open(request: IncomingMessage, response: ServerResponse) {
    const { authorization, "content-type": type, "idempotency-key": key } = request.headers;
    if (authorization !== `Bearer ${SECRET_KEY}`) return refuse(response, 401, "Invalid API key");
    if (type !== "application/x-www-form-urlencoded" || !key) {
      return refuse(response, 400, "Send a form, with an Idempotency-Key");
    }
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    for (const name of Object.keys({ ...FORM, ...form })) {
      if (!FORM[name]?.test(form[name] ?? "")) return refuse(response, 400, `Invalid ${name}`);
    }
    const id = idOf("cs_test");
    this.sessions.set(id, form);
    response.setHeader("Content-Type", "application/json");
    response.end(JSON.stringify({ id, object: "checkout.session", url: `${this.url}/pay/${id}` }));
  }
}
