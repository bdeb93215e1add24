package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/seq62/seq62/pkg/app"
	"github.com/seq62/seq62/pkg/app/settings"
	"github.com/seq62/seq62/pkg/app/upkeep"
	"github.com/seq62/seq62/pkg/link"
	"github.com/seq62/seq62/pkg/store"
	"github.com/seq62/seq62/pkg/store/home"
	"github.com/seq62/seq62/pkg/store/itemkey"
	"github.com/seq62/seq62/pkg/store/served"
	"github.com/seq62/seq62/pkg/web/connlimit"
	"github.com/seq62/seq62/pkg/web/localhttp"
)

type serveCommand struct {
	where    storeFlags
	listen   string
	noStack  bool
	metrics  metricsFlag
	logLevel slog.Level
	settings settings.Settings
}

func newServe() *cobra.Command {
	var c serveCommand
	own := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: `Run the server. In the default folder it makes a store if there is none, and shows
an admin key once. Any other store must come from seq62 init. It upgrades a store of an
older format, which older releases then refuse. It logs JSON lines on standard error.`,
		Example: `  seq62 serve
  seq62 serve --data /var/lib/seq62 --base-url https://go.example.com
  seq62 serve --table seq62`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := readVariables(own); err != nil {
				return err
			}
			c.settings.OriginToken = os.Getenv(settings.OriginTokenVar)
			c.settings.OIDC.Secret = os.Getenv(settings.OIDCSecretVar) // no flag, since others can read a command line
			if c.settings, err = c.settings.Checked(); err != nil {
				return err
			}
			log, flush := newLog(cmd.ErrOrStderr(), c.logLevel)
			defer flush()
			slog.SetDefault(log)
			how := opening{create: !c.where.named, prepare: !c.where.named, alone: true}
			return c.where.use(cmd.Context(), how, func(s store.Store) error { return c.serve(cmd.Context(), s, cmd.OutOrStdout()) })
		},
	}
	c.where.addTo(cmd)
	own.StringVar(&c.listen, "listen", "127.0.0.1:8062", "the `address` to listen on")
	own.StringVar(&c.metrics.address, "metrics-listen", "", "serve Prometheus's /metrics at this `address`, such as 127.0.0.1:9062")
	own.StringVar(&c.settings.BaseURL, "base-url", "", "the `URL` that short links start with; by default, the listen address")
	own.BoolVar(&c.settings.PrivateLinks, "private-links", false, "make new links private unless a request says otherwise")
	own.StringVar(&c.settings.RootURL, "root-url", "", "the `URL` that / leads to")
	own.StringVar(&c.settings.NotFoundURL, "not-found-url", "", "the `URL` that unknown codes lead to")
	own.StringVar(&c.settings.CountryHeader, "country-header", "", "believe this `header` of your proxy for the visitor's country, such as CF-IPCountry")
	own.StringSliceVar(&c.settings.Schemes, "scheme", nil, "let links lead to this `scheme` of an app, such as myapp; repeat it for more")
	own.StringVar(&c.settings.OIDC.Issuer, "oidc-issuer", "", "let users sign in through the OpenID Connect provider at this `URL`")
	own.StringVar(&c.settings.OIDC.ClientID, "oidc-client-id", "", "this server's client `id` at the provider; its secret goes in "+settings.OIDCSecretVar)
	own.StringSliceVar(&c.settings.OIDC.Domains, "oidc-domain", nil, "let in each verified address of a domain, as `domain=role`; repeat it for more")
	own.BoolVar(&c.noStack, "no-stack", false, "upgrade a table that an AWS stack made, since that stack is gone")
	own.TextVar(&c.logLevel, "log-level", slog.LevelInfo, "the least `level` to log: info has a line for each API request, warn has none")
	own.VisitAll(func(flag *pflag.Flag) { flag.Usage += " ($" + variableOf(flag) + ")" })
	cmd.Flags().AddFlagSet(own)
	return cmd
}

func variableOf(flag *pflag.Flag) string {
	return "SEQ62_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
}

// readVariables sets each flag that was not given from its environment variable.
func readVariables(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if text := os.Getenv(variableOf(flag)); text != "" && !flag.Changed && flag.Value.Set(text) != nil {
			err = fmt.Errorf("%s is %q, which --%s does not take; see seq62 serve --help", variableOf(flag), text, flag.Name)
		}
	})
	return err
}

// ballast is the size of an allocation that is never touched, and so takes no memory.
// It keeps the garbage collector from running dozens of times a second on a small heap.
// A higher GOGC would do that too, but would also multiply a large heap.
const ballast = 40 << 20

// gcPercent is a quarter of Go's default. Most of a large heap is the embedded store's cache,
// which holds few pointers. It costs the collector little, and need not be given room twice.
const gcPercent = 25

func (c *serveCommand) serve(ctx context.Context, s store.Store, out io.Writer) error {
	// Listen first: a server that cannot start must not raise the format, or make a key that nobody sees.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	if err := c.metrics.listen(ctx); err != nil {
		return err
	}
	if err := c.leaveUpgradeToStack(ctx, s); err != nil {
		return err
	}
	if err := takeIntoUse(ctx, s, true); err != nil {
		return err
	}
	address := addressOf(listener)
	c.settings.BaseURL = cmp.Or(c.settings.BaseURL, address)
	if err := link.New(link.Config{Store: s, BaseURL: c.settings.BaseURL, Now: time.Now}).CheckBaseURL(ctx); err != nil {
		return err
	}
	welcome, err := c.welcome(ctx, s, address)
	if err != nil {
		return err
	}
	if c.where.table == "" {
		if stop, err := served.Serve(ctx, c.where.data, s); err != nil { // as on a full disk, which must not stop redirects
			slog.Warn("other seq62 commands cannot reach this store while the server runs", "error", err)
		} else {
			defer stop()
		}
	}
	local := app.NewLocal(app.Config{Store: s, Settings: c.settings, Meter: c.metrics.meter()})
	defer c.metrics.serve(local)()
	defer runtime.KeepAlive(make([]byte, ballast))
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	fmt.Fprintf(out, "seq62 is serving at %s\n\n%s\n\n", address, welcome)
	tellSystemdReady(ctx)
	return local.Serve(ctx, localhttp.New(listener, connlimit.Default))
}

// stackTable matches the name that CloudFormation gives a stack's table: the stack's name, the
// table's logical id and a random end. Tags cannot tell, since it puts none of its own on a table.
var stackTable = regexp.MustCompile(`Table[0-9A-F]{8}-[0-9A-Z]{8,}$`)

// leaveUpgradeToStack fails for a stack's table of an older format. A raised one would stop the stack's older functions.
func (c *serveCommand) leaveUpgradeToStack(ctx context.Context, s store.Store) error {
	if c.noStack || !stackTable.MatchString(c.where.table) {
		return nil
	}
	format, err := s.Get(ctx, store.FormatKey, store.Strong)
	if err != nil || format.Number(store.VersionAttr) >= store.FormatVersion {
		return err
	}
	return fmt.Errorf("an AWS stack made the table %s, and upgrading it here would stop that stack's older functions; "+
		"run make deploy first, and wait two minutes; if the stack is gone, add --no-stack", c.where.table)
}

// addressOf is a URL at which this machine reaches the listener.
func addressOf(listener net.Listener) string {
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// firstKey makes an admin key for the default folder, if it never had one. A store that
// is named gets none: its server may be a service, whose output is kept in a log.
func (c *serveCommand) firstKey(ctx context.Context, s store.Store) (string, error) {
	if c.where.named {
		return "", nil
	}
	page, err := s.Query(ctx, store.Query{Partition: itemkey.APIKeys, Limit: 1})
	if err != nil || len(page.Rows) > 0 {
		return "", err
	}
	return upkeep.NewAdminKey(ctx, s, "serve")
}

// welcome says what to do next.
func (c *serveCommand) welcome(ctx context.Context, s store.Store, address string) (string, error) {
	switch err := home.Check(ctx, s); {
	case errors.Is(err, home.ErrOnHold):
		return fmt.Sprintf("The store is a restored or copied one, so it is on hold and only redirects. To use it, run:\n\n  seq62 recover %v", c.where.location), nil
	case errors.Is(err, home.ErrMoved):
		return "The store was moved, so it only redirects.", nil
	case err != nil:
		return "", err
	}
	secret, err := c.firstKey(ctx, s)
	about := "Your admin key, shown only this once:\n\n  " + secret
	if secret == "" {
		about, secret = "Put your key in SEQ62_KEY. If it is lost, seq62 init makes another.", "$SEQ62_KEY"
	}
	return fmt.Sprintf(`%[2]s

Sign in to the console at %[1]s/console or shorten a link from here:

  curl %[1]s/api/v1/links -H "Authorization: Bearer %[3]s" -d '{"url": "https://example.com/"}'`, address, about, secret), err
}
