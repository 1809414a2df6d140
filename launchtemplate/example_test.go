package launchtemplate_test

import (
	"context"
	"fmt"

	"github.com/udgen/udgen/internal/testing/fakeaws"
	"github.com/udgen/udgen/launchtemplate"
	"github.com/udgen/udgen/userdata"
)

func ExampleClient_Launch() {
	account := fakeaws.Start() // a real program calls config.LoadDefaultConfig
	defer account.Close()
	ctx, client := context.Background(), launchtemplate.NewClient(account.Config())

	plan, err := client.Plan(ctx, launchtemplate.Request{
		Group:  "web",
		Config: userdata.Config{Family: userdata.AL2023, Cluster: userdata.Cluster{Name: "prod"}},
		Spec: launchtemplate.Spec{
			Role: "eks-nodes", InstanceTypes: []string{"m7g.large"}, Subnets: []launchtemplate.Selector{{ID: "subnet-0a1"}},
		},
	}, launchtemplate.LaunchOptions{Count: 2, ClientToken: "deploy-42"})
	if err != nil {
		fmt.Println(err)
		return
	}
	outcome, err := client.Launch(ctx, plan)
	fmt.Println(outcome.Template.Name, len(outcome.Instances), err) // the instances count also after an error
	// Output: udgen/prod/web 2 <nil>
}
