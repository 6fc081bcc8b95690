// A real SMTP server on loopback, which keeps what it is sent.
import { expect } from "@playwright/test";
import { simpleParser, type ParsedMail } from "mailparser";
import { SMTPServer } from "smtp-server";
import { listen } from "./program";

export async function startMailbox() {
  const received: { to: string[]; mail: ParsedMail }[] = [];
  const smtp = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    allowInsecureAuth: true,
    closeTimeout: 100,
    onAuth: ({ username, password }, _, done) =>
      password === "postage" ? done(null, { user: username }) : done(new Error("Wrong password")),
    async onData(stream, { envelope }, done) {
      const to = envelope.rcptTo.map(({ address }) => address);
      received.push({ to, mail: await simpleParser(stream) });
      done();
    },
  });
  const port = await listen(smtp.server);

  return {
    settings: `mail = { url = "smtp://127.0.0.1:${port}", from = "cloud@example.com", username = "cloud", password = "postage" }`,
    stop: () => smtp.close(),

    /** Waits for a mail to `email` with a link to `path`. */
    async linkTo(email: string, path: string) {
      const pattern = new RegExp(`http://\\S+${path}\\S*`);
      const find = () =>
        received.find(({ to, mail }) => to.includes(email) && pattern.test(mail.text ?? ""))?.mail;
      await expect.poll(find, `a mail to ${email} that links to ${path}`).toBeTruthy();
      const mail = find() as ParsedMail;
      return { mail, link: pattern.exec(mail.text ?? "")?.[0] ?? "" };
    },
  };
}
