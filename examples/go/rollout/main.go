// Rollout launches an instance of a group if its new file would replace the nodes of the old.
//
//	go run ./examples/go/rollout old.yaml new.yaml
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/udgen/udgen/compare"
	"github.com/udgen/udgen/launchtemplate"
	"github.com/udgen/udgen/nodegroup"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: rollout OLD NEW")
	}
	if err := rollOut(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func rollOut(ctx context.Context, oldPath, newPath string) error {
	var groups [2]*nodegroup.Group
	for i, path := range []string{oldPath, newPath} {
		input, err := nodegroup.Load([]string{path}, nodegroup.Options{
			Override: func(g *nodegroup.Group) { g.Config.AllowPlaceholders = true }, // Plan asks EKS for the real details
		})
		if err != nil {
			return err
		}
		if groups[i], err = input.Only(); err != nil {
			return err
		}
	}
	result, findings := compare.Groups(groups[0], groups[1])
	fmt.Print(result.Text)
	if findings.Err() != nil || result.Replaced == compare.No {
		return findings.Err()
	}

	aws, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return err
	}
	client := launchtemplate.NewClient(aws)
	request, _ := groups[1].Request() // Plan returns its errors
	plan, err := client.Plan(ctx, request, launchtemplate.LaunchOptions{Count: 1})
	if err != nil {
		return err
	}
	outcome, err := client.Launch(ctx, plan)
	for _, instance := range outcome.Instances { // also after an error
		fmt.Println("launched", instance.ID)
	}
	return err
}
