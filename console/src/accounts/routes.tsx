// The screens outside the shell that both consoles have, for the top of a <Switch>.
import { lazy } from "react";
import { Route } from "wouter";
import { SignedIn } from "./SignedIn";
import { SignInPage } from "./SignInPage";

const ForgottenPasswordPage = lazy(() => import("./ForgottenPasswordPage"));
const ResetPage = lazy(() => import("./ResetPage"));
const InvitationPage = lazy(() => import("./InvitationPage"));
const CliLoginPage = lazy(() => import("./CliLoginPage"));

export const accountRoutes = (
  <>
    <Route path="/sign-in" component={SignInPage} />
    <Route path="/forgotten-password" component={ForgottenPasswordPage} />
    <Route path="/reset" component={ResetPage} />
    <Route path="/invitation" component={InvitationPage} />
    <Route path="/cli-login">
      <SignedIn>
        <CliLoginPage />
      </SignedIn>
    </Route>
  </>
);
