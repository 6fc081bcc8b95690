// The frame around a signed-in console: navigation at the side, the account at the top.
import { Badge, Burger, Drawer } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { LucideIcon } from "lucide-react";
import { Suspense, useEffect, useRef, type ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { HOME } from "../accounts/destinations";
import { useCan, type Permission } from "../accounts/session";
import { BrandMark } from "../brand/BrandMark";
import { Loading } from "../display/states";
import { ErrorBoundary } from "./ErrorBoundary";
import { SchemeMenu } from "./SchemeMenu";
import classes from "./Shell.module.css";
import { UserMenu } from "./UserMenu";

export interface NavItem {
  label: string;
  href: string;
  icon: LucideIcon;
  needs?: Permission;
  /** Things that wait there. Zero is not shown. */
  count?: number;
}

export interface NavGroup {
  title?: string;
  items: NavItem[];
}

function Navigation({ groups, onChoose }: { groups: NavGroup[]; onChoose?: () => void }) {
  const can = useCan();
  const [path] = useLocation();
  const allowed = groups
    .map((group) => ({ ...group, items: group.items.filter(({ needs }) => !needs || can(needs)) }))
    .filter(({ items }) => items.length > 0);
  return (
    <nav aria-label="Main" className={classes.nav}>
      {allowed.map(({ title, items }) => (
        <div key={title ?? ""}>
          {title && <div className={classes.group}>{title}</div>}
          {items.map(({ label, href, icon: Icon, count }) => (
            <Link
              key={href}
              href={href}
              className={classes.link}
              aria-current={path === href || path.startsWith(`${href}/`) ? "page" : undefined}
              onClick={onChoose}
            >
              <Icon size={17} />
              {label}
              {Boolean(count) && (
                <Badge ml="auto" radius="xl">
                  {count}
                </Badge>
              )}
            </Link>
          ))}
        </div>
      ))}
    </nav>
  );
}

interface Props {
  navigation: NavGroup[];
  /** At the start of the top bar: what the console is acting on. */
  context?: ReactNode;
  /** At the end of the top bar. */
  status?: ReactNode;
  /** Above every screen. */
  banner?: ReactNode;
  children: ReactNode;
}

export function Shell({ navigation, context, status, banner, children }: Props) {
  const [drawerOpened, drawer] = useDisclosure(false);
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(path);

  // A new screen starts at its top, for the eye and for the keyboard, as a new page would.
  useEffect(() => {
    if (shownPath.current === path) return;
    shownPath.current = path;
    main.current?.focus({ preventScroll: true });
    window.scrollTo(0, 0);
  }, [path]);

  return (
    <div className={classes.shell}>
      <a href="#main" className={classes.skip}>
        Skip to content
      </a>
      <aside className={classes.side}>
        <div>
          <Link href={HOME} className={classes.home}>
            <BrandMark />
          </Link>
          <Navigation groups={navigation} />
        </div>
      </aside>
      <Drawer
        opened={drawerOpened}
        onClose={drawer.close}
        title={<BrandMark />}
        size={280}
        closeButtonProps={{ "aria-label": "Close" }}
      >
        <Navigation groups={navigation} onChoose={drawer.close} />
      </Drawer>
      <div className={classes.column}>
        <header className={classes.top}>
          <Burger
            className={classes.burger}
            size="sm"
            aria-label="Open navigation"
            onClick={drawer.open}
          />
          <div className={classes.context}>{context}</div>
          {status}
          <SchemeMenu />
          <UserMenu />
        </header>
        <main id="main" ref={main} tabIndex={-1} className={classes.main}>
          {banner}
          <ErrorBoundary key={path}>
            <Suspense fallback={<Loading rows={5} />}>{children}</Suspense>
          </ErrorBoundary>
        </main>
      </div>
    </div>
  );
}
